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
	comment TEXT, 
	note TEXT, 
	correction TEXT, 
	prompt TEXT, 
	own_id TEXT, 
	stated_model TEXT, 
	usage TEXT, 
	metadata TEXT, 
	PRIMARY KEY (id)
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
CREATE TABLE pending_scrubs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT
);
CREATE INDEX sessions_id ON sessions (session_id);
CREATE INDEX events_placed ON events (session, seq) WHERE coalesce(replaces_first, before_seq) IS NOT NULL;
CREATE INDEX events_answer ON events (session, answer_id, seq) WHERE answer_id IS NOT NULL;
CREATE INDEX erased_events_seq ON erased_events (session, seq);
CREATE UNIQUE INDEX erasures_id ON erasures (id);
CREATE INDEX erasures_waiting ON erasures (waits_for) WHERE waits_for IS NOT NULL;
CREATE INDEX feedback_app_version ON feedback (app_version, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_session ON feedback (session, message_id);
CREATE INDEX feedback_rating ON feedback (rating, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_newest ON feedback (time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_state ON feedback (state, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_own_id ON feedback (own_id, time, id) WHERE own_id IS NOT NULL;
CREATE INDEX feedback_category ON feedback (category, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_app ON feedback (app, time, id) WHERE kind IS NOT NULL;
CREATE INDEX feedback_model ON feedback (model, time, id) WHERE kind IS NOT NULL;
CREATE INDEX metadata_values_newest ON metadata_values ("key", value, time, feedback_id);
CREATE INDEX search_words_feedback ON search_words (feedback_id) WHERE feedback_id IS NOT NULL;
CREATE INDEX search_words_session ON search_words (session);
CREATE INDEX search_backlog_session ON search_backlog (session, size);
CREATE INDEX search_backlog_feedback ON search_backlog (feedback_id) WHERE feedback_id IS NOT NULL;
CREATE UNIQUE INDEX ingest_keys_name ON ingest_keys (name) WHERE NOT revoked;
CREATE VIRTUAL TABLE search_index USING fts5(words, content=search_words, content_rowid=position, tokenize=ascii, detail=none, columnsize=0);
CREATE TRIGGER search_words_added AFTER INSERT ON search_words BEGIN INSERT INTO search_index (rowid, words) VALUES (new.position, new.words); END;
CREATE TRIGGER search_words_removed AFTER DELETE ON search_words BEGIN INSERT INTO search_index (search_index, rowid, words) VALUES ('delete', old.position, old.words); END;
INSERT INTO sayso_meta VALUES ('kind', 'inbox');
INSERT INTO sayso_meta VALUES ('id', 'f0688251-26d9-488a-83fa-8424885d050e');
INSERT INTO sayso_meta VALUES ('secret', '7002f97328b0939744677ce4c21336e88051f5ef6a0196b4f915ce863e9958e7');
INSERT INTO sayso_meta VALUES ('erasures', '/srv/e.jsonl');
INSERT INTO alembic_version VALUES ('inbox_0005');
INSERT INTO sessions VALUES (1, '0a4b914f21b14e288a249179c9435ff1', 'deleted', 1, 'rated', 3, 'sayso', '0.1.0', '"/srv/shop"', 3, '[0,1,3,3]', '[]', '[0,1,3,3]', 0, NULL, 1798601487753, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO sessions VALUES (2, '30fd3c57175242a79ead671caaa62ff9', 'revoked', 1, 'rated', 3, 'sayso', '0.1.0', NULL, NULL, '[4,4]', '[]', '[]', 4, 4, 1798601487788, '[]', '[]', '[]', 1798601487765, 1798601487778, 0, 0, NULL);
INSERT INTO sessions VALUES (3, '4db104512b7a42e19d926fb2cb3b5f8c', 'rated', 1, NULL, NULL, 'sayso', '0.1.0', '"/srv/shop"', 2, '[0,2]', '[]', '[0,2]', 0, NULL, 1798601487753, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO events VALUES (1, 0, 'user/message', 1798601487650, 124, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"96c32cac-a5a4-4f43-b5f3-f560a79ead11","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}', NULL, 149488062);
INSERT INTO events VALUES (1, 1, 'assistant/message', 1798601487651, 148, '07cb4632-8e9b-470a-8a88-4928046c4ad6', 'some-model', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"07cb4632-8e9b-470a-8a88-4928046c4ad6","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}', NULL, 194976228);
INSERT INTO events VALUES (1, 3, 'feedback/record', 1798601487674, 15, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"text":"slow"}', NULL, NULL);
INSERT INTO events VALUES (3, 0, 'user/message', 1798601487650, 124, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"96c32cac-a5a4-4f43-b5f3-f560a79ead11","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}', NULL, 149488062);
INSERT INTO events VALUES (3, 1, 'assistant/message', 1798601487651, 148, '07cb4632-8e9b-470a-8a88-4928046c4ad6', 'some-model', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"07cb4632-8e9b-470a-8a88-4928046c4ad6","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}', NULL, 194976228);
INSERT INTO events VALUES (3, 2, 'feedback/message-put', 1798601487654, 263, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"sessionId":"rated","item":{"messageId":"07cb4632-8e9b-470a-8a88-4928046c4ad6","rating":"negative","rater":"1ede6bc04625d7aa6a4466e504e7ebe4","share":"session","version":"a5a3dae7-1754-4ba8-ac59-0f9514a2d8fe","createdAt":1798601487653,"updatedAt":1798601487653}}', NULL, 194976228);
INSERT INTO events VALUES (2, 4, 'feedback/revoke', 1798601487765, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL);
INSERT INTO erased_events VALUES (2, 0, 1798601487650, 149488062, 0);
INSERT INTO erased_events VALUES (2, 1, 1798601487651, 194976228, 0);
INSERT INTO erased_events VALUES (2, 3, 1798601487674, NULL, 0);
INSERT INTO erasures VALUES (1, 'd4be24d7a08923d759ee974e', '{"id":"d4be24d7a08923d759ee974e","kind":"revoked","time":1798601487778,"lifecycle":"30fd3c57175242a79ead671caaa62ff9","session":3951049785,"seqs":"[0,4]","columns":{"erased_below":4,"revoked_at":4,"revocation_time":1798601487765,"revocation_received_at":1798601487778,"lost_through":0,"restored":false,"erased":"[]","erased_asides":"[]","contested":"[]"}}', NULL);
INSERT INTO feedback VALUES ('a5cb9ba347fcee69295f8e094c02157b', 1, 3, 1798601487674, 'remark', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'sayso', '0.1.0', 'open', '[0,1,3,3]', NULL, '"slow"', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO feedback VALUES ('74928bf269858b5c883c6ebad5381466', 3, 2, 1798601487654, 'rating', '07cb4632-8e9b-470a-8a88-4928046c4ad6', 1, 'negative', NULL, '1ede6bc04625d7aa6a4466e504e7ebe4', 'session', 'some-model', 'sayso', '0.1.0', 'resolved', '[0,2]', '"fixed"', '"wrong"', '"Rain."', NULL, NULL, 'some-model', NULL, NULL);
INSERT INTO search_backlog VALUES (1, 1, NULL, 256, ' answer question 天气 about 气 天 umbrella ');
INSERT INTO search_backlog VALUES (3, 3, NULL, 256, ' answer question 天气 about 气 天 umbrella ');
INSERT INTO search_backlog VALUES (4, 1, 'a5cb9ba347fcee69295f8e094c02157b', 256, ' slow ');
INSERT INTO search_backlog VALUES (6, 3, '74928bf269858b5c883c6ebad5381466', 256, ' wrong rain ');
INSERT INTO ingest_keys VALUES ('86bfcb5d7608798d83ba7526399a9f778b3a35a9001807e1f65a7989e4645b0c', 'shop', 600, 1798601487809, NULL, 0, 0);
