CREATE TABLE sayso_meta (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
CREATE TABLE sessions (
	position INTEGER NOT NULL, 
	lifecycle_id TEXT NOT NULL, 
	session_id TEXT NOT NULL, 
	format_version INTEGER NOT NULL, 
	parent_id TEXT, 
	seed_length BIGINT, 
	app TEXT, 
	app_version TEXT, 
	cwd TEXT, 
	cwd_seq BIGINT, 
	received TEXT NOT NULL, 
	stubs TEXT NOT NULL, 
	shared TEXT, 
	erased_below BIGINT NOT NULL, 
	revoked_at BIGINT, 
	received_at BIGINT NOT NULL, 
	erased TEXT DEFAULT '[]' NOT NULL, 
	erased_asides TEXT DEFAULT '[]' NOT NULL, 
	contested TEXT DEFAULT '[]' NOT NULL, 
	revocation_time BIGINT, 
	revocation_received_at BIGINT, 
	lost_through BIGINT, 
	restored BOOLEAN, 
	erased_raters TEXT, 
	PRIMARY KEY (position), 
	CONSTRAINT sessions_identity UNIQUE (lifecycle_id, session_id, format_version)
);
CREATE TABLE events (
	session BIGINT NOT NULL, 
	seq BIGINT NOT NULL, 
	type TEXT NOT NULL, 
	time BIGINT NOT NULL, 
	size INTEGER NOT NULL, 
	answer_id TEXT, 
	model TEXT, 
	replaces_first BIGINT, 
	replaces_last BIGINT, 
	replaces_places BOOLEAN, 
	only_hides BOOLEAN, 
	before_seq BIGINT, 
	withheld TEXT, 
	data TEXT NOT NULL, 
	stated_time BIGINT, 
	id_hash BIGINT, 
	PRIMARY KEY (session, seq)
);
CREATE TABLE span_keys (
	session BIGINT NOT NULL, 
	seq BIGINT NOT NULL, 
	"key" BIGINT NOT NULL, 
	PRIMARY KEY (session, seq, "key")
)
 WITHOUT ROWID

;
CREATE TABLE erased_events (
	session BIGINT NOT NULL, 
	seq BIGINT NOT NULL, 
	time BIGINT NOT NULL, 
	id_hash BIGINT, 
	was_stub BOOLEAN NOT NULL
);
CREATE TABLE unheeded_erasures (
	session BIGINT NOT NULL, 
	seq BIGINT NOT NULL, 
	PRIMARY KEY (session, seq)
);
CREATE TABLE erasures (
	position INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	entry TEXT NOT NULL, 
	waits_for TEXT, 
	PRIMARY KEY (position)
);
CREATE TABLE feedback (
	id TEXT NOT NULL, 
	session BIGINT NOT NULL, 
	seq BIGINT NOT NULL, 
	time BIGINT NOT NULL, 
	kind TEXT, 
	message_id TEXT, 
	message_seq BIGINT, 
	rating TEXT, 
	category TEXT, 
	rater TEXT, 
	share TEXT, 
	model TEXT, 
	app TEXT, 
	app_version TEXT, 
	state TEXT NOT NULL, 
	shares TEXT NOT NULL, 
	note TEXT, 
	correction TEXT, 
	prompt TEXT, 
	own_id TEXT, 
	stated_model TEXT, 
	usage TEXT, 
	metadata TEXT, 
	assignee TEXT DEFAULT '' NOT NULL, 
	reviewed BOOLEAN DEFAULT 0 NOT NULL, 
	changed_since_state BOOLEAN, 
	PRIMARY KEY (id)
);
CREATE TABLE reviews (
	feedback_id TEXT NOT NULL, 
	session BIGINT NOT NULL, 
	first_seq BIGINT NOT NULL, 
	work TEXT NOT NULL, 
	PRIMARY KEY (feedback_id)
);
CREATE TABLE comments (
	position INTEGER NOT NULL, 
	feedback_id TEXT NOT NULL, 
	text TEXT NOT NULL, 
	author TEXT, 
	time BIGINT, 
	idempotency_key TEXT, 
	PRIMARY KEY (position)
);
CREATE TABLE better_answers (
	position INTEGER NOT NULL, 
	feedback_id TEXT NOT NULL, 
	text TEXT NOT NULL, 
	author TEXT, 
	time BIGINT, 
	PRIMARY KEY (position)
);
CREATE TABLE label_values (
	feedback_id TEXT NOT NULL, 
	label TEXT NOT NULL, 
	time BIGINT NOT NULL, 
	PRIMARY KEY (feedback_id, label)
)
 WITHOUT ROWID

;
CREATE TABLE changes (
	position INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	session BIGINT, 
	feedback_id TEXT, 
	context_only BOOLEAN NOT NULL, 
	lifecycle_id TEXT, 
	time BIGINT NOT NULL, 
	stamp BIGINT NOT NULL, 
	PRIMARY KEY (position)
);
CREATE TABLE metadata_values (
	feedback_id TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	value TEXT NOT NULL, 
	time BIGINT NOT NULL, 
	PRIMARY KEY (feedback_id, "key")
)
 WITHOUT ROWID

;
CREATE TABLE search_words (
	position INTEGER NOT NULL, 
	session BIGINT NOT NULL, 
	feedback_id TEXT, 
	words TEXT NOT NULL, 
	PRIMARY KEY (position)
);
CREATE TABLE search_backlog (
	position INTEGER NOT NULL, 
	session BIGINT NOT NULL, 
	feedback_id TEXT, 
	size INTEGER NOT NULL, 
	words TEXT NOT NULL, 
	PRIMARY KEY (position)
);
CREATE TABLE ingest_keys (
	digest TEXT NOT NULL, 
	name TEXT NOT NULL, 
	rate_limit INTEGER NOT NULL, 
	created_at BIGINT NOT NULL, 
	used_at BIGINT, 
	paid_until BIGINT NOT NULL, 
	revoked BOOLEAN NOT NULL, 
	PRIMARY KEY (digest)
);
CREATE TABLE reviewers (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	folded_name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	created_at BIGINT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE forward_targets (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	variables TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	url TEXT NOT NULL, 
	has_secret_url BOOLEAN NOT NULL, 
	project TEXT, 
	added_at BIGINT NOT NULL, 
	cursor TEXT NOT NULL, 
	holder TEXT, 
	held_until BIGINT, 
	paused_until BIGINT, 
	error TEXT, 
	error_at BIGINT, 
	unconfirmed BIGINT DEFAULT '0' NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE forward_sessions (
	target TEXT NOT NULL, 
	lifecycle_id TEXT NOT NULL, 
	since BIGINT, 
	due BIGINT, 
	urgent BOOLEAN DEFAULT 0 NOT NULL, 
	sweep BOOLEAN NOT NULL, 
	attempts INTEGER DEFAULT '0' NOT NULL, 
	error TEXT, 
	covered TEXT DEFAULT '{}' NOT NULL, 
	PRIMARY KEY (target, lifecycle_id)
);
CREATE TABLE forward_items (
	target TEXT NOT NULL, 
	lifecycle_id TEXT NOT NULL, 
	id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	"key" TEXT NOT NULL, 
	version TEXT NOT NULL, 
	trace_id TEXT, 
	state TEXT NOT NULL, 
	sent_at BIGINT DEFAULT '0' NOT NULL, 
	due BIGINT, 
	PRIMARY KEY (target, lifecycle_id, id)
)
 WITHOUT ROWID

;
CREATE TABLE pending_scrubs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT
);
CREATE INDEX sessions_id ON sessions (session_id);
CREATE INDEX events_answer ON events (session, answer_id, seq) WHERE answer_id IS NOT NULL;
CREATE INDEX events_placed ON events (session, seq) WHERE coalesce(replaces_first, before_seq) IS NOT NULL;
CREATE INDEX span_keys_key ON span_keys (session, "key", seq);
CREATE INDEX erased_events_seq ON erased_events (session, seq);
CREATE UNIQUE INDEX erasures_id ON erasures (id);
CREATE INDEX erasures_waiting ON erasures (waits_for) WHERE waits_for IS NOT NULL;
CREATE INDEX feedback_changed_since_state ON feedback (changed_since_state, time, id) WHERE changed_since_state IS NOT NULL;
CREATE INDEX feedback_session ON feedback (session, message_id);
CREATE INDEX feedback_state ON feedback (state, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_newest ON feedback (time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_assignee ON feedback (assignee, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_rating ON feedback (rating, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_category ON feedback (category, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_app ON feedback (app, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_model ON feedback (model, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_reviewed ON feedback (reviewed, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_app_version ON feedback (app_version, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_own_id ON feedback (own_id, time, id) WHERE own_id IS NOT NULL;
CREATE INDEX feedback_rater ON feedback (rater, time, id) WHERE rater IS NOT NULL;
CREATE INDEX reviews_session ON reviews (session);
CREATE INDEX comments_feedback ON comments (feedback_id);
CREATE INDEX better_answers_feedback ON better_answers (feedback_id);
CREATE INDEX label_values_newest ON label_values (label, time, feedback_id);
CREATE INDEX metadata_values_newest ON metadata_values ("key", value, time, feedback_id);
CREATE INDEX search_words_session ON search_words (session);
CREATE INDEX search_words_feedback ON search_words (feedback_id) WHERE feedback_id IS NOT NULL;
CREATE INDEX search_backlog_session ON search_backlog (session, size);
CREATE INDEX search_backlog_feedback ON search_backlog (feedback_id) WHERE feedback_id IS NOT NULL;
CREATE UNIQUE INDEX ingest_keys_name ON ingest_keys (name) WHERE NOT revoked;
CREATE UNIQUE INDEX reviewers_digest ON reviewers (digest);
CREATE UNIQUE INDEX reviewers_name ON reviewers (folded_name);
CREATE UNIQUE INDEX forward_targets_name ON forward_targets (variables);
CREATE INDEX forward_sessions_due ON forward_sessions (target, urgent, due) WHERE due IS NOT NULL;
CREATE INDEX forward_sessions_since ON forward_sessions (target, since) WHERE since IS NOT NULL;
CREATE VIRTUAL TABLE search_index USING fts5(words, content=search_words, content_rowid=position, tokenize=ascii, detail=none, columnsize=0);
CREATE TRIGGER search_words_added AFTER INSERT ON search_words BEGIN INSERT INTO search_index (rowid, words) VALUES (new.position, new.words); END;
CREATE TRIGGER search_words_removed AFTER DELETE ON search_words BEGIN INSERT INTO search_index (search_index, rowid, words) VALUES ('delete', old.position, old.words); END;
INSERT INTO sayso_meta VALUES ('kind', 'inbox');
INSERT INTO sayso_meta VALUES ('id', 'aeea5e32-5708-451d-8238-0f096f6986bd');
INSERT INTO sayso_meta VALUES ('secret', '63d16337d568389980b28b76eb9fc6942d0fff218df2e5f660d3beca9be80ec1');
INSERT INTO sayso_meta VALUES ('erasures', '/srv/e.jsonl');
INSERT INTO alembic_version VALUES ('inbox_0009');
INSERT INTO sessions VALUES (1, 'bc43e84a7cf2418299a99dfab89b6332', 'deleted', 1, 'rated', 3, 'sayso', '0.1.0', '"/srv/shop"', 3, '[0,1,3,3]', '[]', '[0,1,3,3]', 0, NULL, 1798615348466, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO sessions VALUES (2, 'eb37a07de3e940fe88436e4c84e6f90f', 'rated', 1, NULL, NULL, 'sayso', '0.1.0', '"/srv/shop"', 2, '[0,2]', '[]', '[0,2]', 0, NULL, 1798615348466, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO sessions VALUES (3, 'fe55ea63ffeb40298e0a1902c83e533b', 'revoked', 1, 'rated', 3, 'sayso', '0.1.0', NULL, NULL, '[4,4]', '[]', '[]', 4, 4, 1798615348501, '[]', '[]', '[]', 1798615348476, 1798615348491, 0, 0, NULL);
INSERT INTO events VALUES (1, 0, 'user/message', 1798615348192, 124, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"6a2ddaba-29ad-45c1-852c-c4df6fc1cb16","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}', NULL, 4095624579);
INSERT INTO events VALUES (1, 1, 'assistant/message', 1798615348193, 148, '0e0f9d89-e147-4b29-bf6e-32c9efaa6520', 'some-model', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"0e0f9d89-e147-4b29-bf6e-32c9efaa6520","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}', NULL, 4177508808);
INSERT INTO events VALUES (1, 3, 'feedback/record', 1798615348218, 15, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"text":"slow"}', NULL, NULL);
INSERT INTO events VALUES (2, 0, 'user/message', 1798615348192, 124, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"6a2ddaba-29ad-45c1-852c-c4df6fc1cb16","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}', NULL, 4095624579);
INSERT INTO events VALUES (2, 1, 'assistant/message', 1798615348193, 148, '0e0f9d89-e147-4b29-bf6e-32c9efaa6520', 'some-model', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"0e0f9d89-e147-4b29-bf6e-32c9efaa6520","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}', NULL, 4177508808);
INSERT INTO events VALUES (2, 2, 'feedback/message-put', 1798615348198, 263, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"sessionId":"rated","item":{"messageId":"0e0f9d89-e147-4b29-bf6e-32c9efaa6520","rating":"negative","rater":"52b66953d43d1f633527e22e5020ceb2","share":"session","version":"7216c579-bf0e-4a25-a4da-a56b3969fea5","createdAt":1798615348197,"updatedAt":1798615348197}}', NULL, 4177508808);
INSERT INTO events VALUES (3, 4, 'feedback/revoke', 1798615348476, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL);
INSERT INTO erased_events VALUES (3, 0, 1798615348192, 4095624579, 0);
INSERT INTO erased_events VALUES (3, 1, 1798615348193, 4177508808, 0);
INSERT INTO erased_events VALUES (3, 3, 1798615348216, NULL, 0);
INSERT INTO erasures VALUES (1, '3bde53bad85b659e1f9a3682', '{"id":"3bde53bad85b659e1f9a3682","kind":"revoked","time":1798615348491,"lifecycle":"fe55ea63ffeb40298e0a1902c83e533b","session":3951049785,"seqs":"[0,4]","columns":{"erased_below":4,"revoked_at":4,"revocation_time":1798615348476,"revocation_received_at":1798615348491,"lost_through":0,"restored":false,"erased":"[]","erased_asides":"[]","contested":"[]"}}', NULL);
INSERT INTO feedback VALUES ('9f417c0ea1a3dac1ff4e1e9061bf5f90', 1, 3, 1798615348218, 'remark', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'sayso', '0.1.0', 'open', '[0,1,3,3]', '"slow"', NULL, NULL, NULL, NULL, NULL, NULL, '', 0, NULL);
INSERT INTO feedback VALUES ('e43a6d9134059573e09c1b48e29706a7', 2, 2, 1798615348198, 'rating', '0e0f9d89-e147-4b29-bf6e-32c9efaa6520', 1, 'negative', NULL, '52b66953d43d1f633527e22e5020ceb2', 'session', 'some-model', 'sayso', '0.1.0', 'resolved', '[0,2]', '"wrong"', '"Rain."', NULL, NULL, 'some-model', NULL, NULL, 'Priya', 1, NULL);
INSERT INTO reviews VALUES ('e43a6d9134059573e09c1b48e29706a7', 2, 2, '{"state":["resolved",null,1798615348534],"state_seq":2,"assignee":["Priya","Priya",1798615348540],"labels":[["weather","Priya",1798615348540]],"better_answer":["Take one.","Priya",1798615348540],"better_answers":1,"comment":"fixed","comments":1}');
INSERT INTO comments VALUES (1, 'e43a6d9134059573e09c1b48e29706a7', '"fixed"', NULL, 1798615348534, NULL);
INSERT INTO better_answers VALUES (1, 'e43a6d9134059573e09c1b48e29706a7', '"Take one."', 'Priya', 1798615348540);
INSERT INTO label_values VALUES ('e43a6d9134059573e09c1b48e29706a7', 'weather', 1798615348198);
INSERT INTO changes VALUES (1, 'arrived', 1, '9f417c0ea1a3dac1ff4e1e9061bf5f90', 0, NULL, 1798615348466, 92622840776173);
INSERT INTO changes VALUES (2, 'arrived', 2, 'e43a6d9134059573e09c1b48e29706a7', 0, NULL, 1798615348466, 92622840776173);
INSERT INTO changes VALUES (3, 'arrived', 3, '1f1c483dba68c3ce7d568fd40e7ece1c', 0, NULL, 1798615348466, 92622840776173);
INSERT INTO changes VALUES (4, 'erased', 3, '1f1c483dba68c3ce7d568fd40e7ece1c', 0, NULL, 1798615348501, 88962149854262);
INSERT INTO changes VALUES (5, 'erased', 3, NULL, 0, NULL, 1798615348501, 88962149854262);
INSERT INTO changes VALUES (6, 'reviewed', 2, 'e43a6d9134059573e09c1b48e29706a7', 0, NULL, 1798615348535, 128311006841457);
INSERT INTO changes VALUES (7, 'reviewed', 2, 'e43a6d9134059573e09c1b48e29706a7', 0, NULL, 1798615348541, 62322598693003);
INSERT INTO search_backlog VALUES (1, 1, NULL, 256, ' umbrella 天气 question 天 气 answer about ');
INSERT INTO search_backlog VALUES (2, 2, NULL, 256, ' umbrella 天气 question 天 气 answer about ');
INSERT INTO search_backlog VALUES (4, 1, '9f417c0ea1a3dac1ff4e1e9061bf5f90', 256, ' slow ');
INSERT INTO search_backlog VALUES (5, 2, 'e43a6d9134059573e09c1b48e29706a7', 256, ' wrong rain ');
INSERT INTO ingest_keys VALUES ('d340869159585b8a4bd0b25e6311f62521fa3a7ba1c574b13dad9139bd3c82ca', 'shop', 600, 1798615348536, NULL, 0, 0);
INSERT INTO reviewers VALUES ('b9ce3bf30c619065a1613f90a5c7f614', 'Priya', 'priya', 'admin', 'd32b7d5ab8682dbb56db5e3d6d2c25a50d2421593db2550dc480c2c4d336cae9', 1798615348537);
INSERT INTO forward_targets VALUES ('a417f4fd2a9af29bd6d80ee425b8a01e', 'phoenix', 'SAYSO_FORWARD_PHOENIX', 'phoenix', 'http://127.0.0.1:6006', 0, 'sayso', 1798615348697, '7-38ae9c5b488b', NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO forward_sessions VALUES ('a417f4fd2a9af29bd6d80ee425b8a01e', 'bc43e84a7cf2418299a99dfab89b6332', 1798615348698, 1, 0, 0, 0, NULL, '{}');
INSERT INTO forward_sessions VALUES ('a417f4fd2a9af29bd6d80ee425b8a01e', 'eb37a07de3e940fe88436e4c84e6f90f', 1798615348698, 2, 0, 0, 0, NULL, '{}');
INSERT INTO forward_sessions VALUES ('a417f4fd2a9af29bd6d80ee425b8a01e', 'fe55ea63ffeb40298e0a1902c83e533b', 1798615348698, 3, 0, 1, 0, NULL, '{}');
