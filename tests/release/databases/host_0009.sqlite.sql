CREATE TABLE sayso_meta (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	PRIMARY KEY (version_num)
);
CREATE TABLE consents (
	lifecycle_id TEXT NOT NULL, 
	max_share TEXT, 
	destination TEXT, 
	progress TEXT, 
	reasons TEXT, 
	shares_hidden BOOLEAN, 
	shareable TEXT, 
	kept_home TEXT, 
	subject TEXT, 
	PRIMARY KEY (lifecycle_id)
);
CREATE TABLE traces (
	person TEXT NOT NULL, 
	lifecycle_id TEXT NOT NULL, 
	role TEXT NOT NULL, 
	sealed TEXT, 
	PRIMARY KEY (person, lifecycle_id, role)
)
 WITHOUT ROWID

;
CREATE TABLE outline (
	lifecycle_id TEXT NOT NULL, 
	seq BIGINT NOT NULL, 
	kind TEXT NOT NULL, 
	digests TEXT NOT NULL, 
	turn BIGINT, 
	place TEXT, 
	replaces_first BIGINT, 
	replaces_last BIGINT, 
	retells TEXT, 
	hidden_at BIGINT, 
	fate TEXT, 
	fingerprint TEXT, 
	PRIMARY KEY (lifecycle_id, seq)
)
 WITHOUT ROWID

;
CREATE TABLE turns (
	lifecycle_id TEXT NOT NULL, 
	turn BIGINT NOT NULL, 
	seqs TEXT NOT NULL, 
	inserted TEXT NOT NULL, 
	hidden TEXT NOT NULL, 
	PRIMARY KEY (lifecycle_id, turn)
)
 WITHOUT ROWID

;
CREATE TABLE revoked (
	lifecycle_id TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	shows_kinship BOOLEAN NOT NULL, 
	PRIMARY KEY (lifecycle_id, digest)
)
 WITHOUT ROWID

;
CREATE TABLE marks (
	lifecycle_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	missed TEXT NOT NULL, 
	PRIMARY KEY (lifecycle_id, kind, digest)
)
 WITHOUT ROWID

;
CREATE TABLE unoutlined (
	lifecycle_id TEXT NOT NULL, 
	share_from BIGINT NOT NULL, 
	PRIMARY KEY (lifecycle_id)
);
CREATE TABLE span_ties (
	lifecycle_id TEXT NOT NULL, 
	anchor BIGINT NOT NULL, 
	first_seq BIGINT NOT NULL, 
	last_seq BIGINT NOT NULL, 
	trace_id TEXT NOT NULL, 
	about TEXT NOT NULL, 
	PRIMARY KEY (lifecycle_id, anchor, first_seq)
)
 WITHOUT ROWID

;
CREATE TABLE recent_deletions (
	session TEXT NOT NULL, 
	deleted_at BIGINT NOT NULL, 
	PRIMARY KEY (session)
)
 WITHOUT ROWID

;
CREATE TABLE deliveries (
	lifecycle_id TEXT NOT NULL, 
	destination TEXT NOT NULL, 
	session_id TEXT NOT NULL, 
	format_version INTEGER NOT NULL, 
	parent_id TEXT, 
	seed_length BIGINT, 
	attempted TEXT NOT NULL, 
	accepted TEXT NOT NULL, 
	lapsed TEXT NOT NULL, 
	sent BIGINT NOT NULL, 
	withheld BIGINT NOT NULL, 
	rejected BIGINT NOT NULL, 
	not_before BIGINT NOT NULL, 
	lease_owner TEXT, 
	lease_until BIGINT NOT NULL, 
	stubbed TEXT DEFAULT '[]' NOT NULL, 
	doubted TEXT DEFAULT '[]' NOT NULL, 
	PRIMARY KEY (lifecycle_id, destination)
);
CREATE TABLE grants (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	lifecycle_id TEXT NOT NULL, 
	destination TEXT NOT NULL, 
	event_seq BIGINT NOT NULL, 
	item_key TEXT, 
	ranges TEXT NOT NULL, 
	rules TEXT NOT NULL, 
	expires_at BIGINT, 
	scheduled_at BIGINT NOT NULL, 
	due_at BIGINT NOT NULL, 
	attempts INTEGER NOT NULL, 
	parked BOOLEAN NOT NULL, 
	reason TEXT, 
	lost TEXT DEFAULT '[]' NOT NULL, 
	loss TEXT, 
	cause TEXT
);
CREATE TABLE receipts (
	lifecycle_id TEXT NOT NULL, 
	seq BIGINT NOT NULL, 
	destination TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	message_id TEXT, 
	rater TEXT, 
	share TEXT NOT NULL, 
	sentence TEXT NOT NULL, 
	rules TEXT NOT NULL, 
	given_at BIGINT NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT, 
	settled_at BIGINT, 
	missing TEXT, 
	idempotency_key TEXT, 
	deleted_session TEXT, 
	PRIMARY KEY (lifecycle_id, seq, destination)
)
 WITHOUT ROWID

;
CREATE TABLE id_forms (
	lifecycle_id TEXT NOT NULL, 
	destination TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	is_hashed BOOLEAN NOT NULL, 
	PRIMARY KEY (lifecycle_id, destination, digest)
)
 WITHOUT ROWID

;
CREATE TABLE size_limits (
	destination TEXT NOT NULL, 
	max_bytes BIGINT NOT NULL, 
	learned_at BIGINT NOT NULL, 
	PRIMARY KEY (destination)
);
CREATE TABLE sessions (
	position INTEGER NOT NULL, 
	lifecycle_id TEXT NOT NULL, 
	id TEXT NOT NULL, 
	format_version INTEGER NOT NULL, 
	created_at BIGINT NOT NULL, 
	active_at BIGINT NOT NULL, 
	cwd TEXT, 
	title TEXT, 
	parent_id TEXT, 
	ancestor TEXT, 
	seed_length BIGINT, 
	next_seq BIGINT NOT NULL, 
	metadata TEXT, 
	borrows BOOLEAN, 
	PRIMARY KEY (position), 
	CONSTRAINT sessions_lifecycle UNIQUE (lifecycle_id), 
	CONSTRAINT sessions_id UNIQUE (id)
);
CREATE TABLE events (
	lifecycle_id TEXT NOT NULL, 
	seq BIGINT NOT NULL, 
	type TEXT NOT NULL, 
	time BIGINT NOT NULL, 
	size INTEGER NOT NULL, 
	message_id TEXT, 
	rateable BOOLEAN NOT NULL, 
	replaces_first BIGINT, 
	replaces_last BIGINT, 
	item_key TEXT, 
	rater TEXT, 
	share TEXT, 
	shares TEXT, 
	facts TEXT, 
	is_borrowed BOOLEAN, 
	data TEXT NOT NULL, 
	PRIMARY KEY (lifecycle_id, seq)
);
CREATE TABLE own_ids (
	lifecycle_id TEXT NOT NULL, 
	own_id TEXT NOT NULL, 
	seq BIGINT NOT NULL, 
	PRIMARY KEY (lifecycle_id, own_id, seq)
)
 WITHOUT ROWID

;
CREATE TABLE held_texts (
	lifecycle_id TEXT NOT NULL, 
	seq BIGINT NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (lifecycle_id, seq)
);
CREATE TABLE pending_scrubs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT
);
CREATE TABLE retired_lifecycles (
	lifecycle_id TEXT NOT NULL, 
	PRIMARY KEY (lifecycle_id)
);
CREATE TABLE feedback_items (
	position INTEGER NOT NULL, 
	lifecycle_id TEXT NOT NULL, 
	item_key TEXT NOT NULL, 
	event_seq BIGINT, 
	item TEXT NOT NULL, 
	rater TEXT, 
	PRIMARY KEY (position), 
	CONSTRAINT feedback_items_key UNIQUE (lifecycle_id, item_key)
);
CREATE TABLE imports (
	lifecycle_id TEXT NOT NULL, 
	source TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	state TEXT NOT NULL, 
	PRIMARY KEY (lifecycle_id)
);
CREATE INDEX consents_subject ON consents (subject) WHERE subject IS NOT NULL;
CREATE INDEX traces_session ON traces (lifecycle_id);
CREATE INDEX outline_shown ON outline (lifecycle_id, hidden_at, seq);
CREATE INDEX outline_copies ON outline (lifecycle_id, fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX revoked_digest ON revoked (digest);
CREATE INDEX recent_deletions_time ON recent_deletions (deleted_at);
CREATE INDEX grants_session ON grants (lifecycle_id, destination);
CREATE INDEX grants_due ON grants (destination, due_at);
CREATE INDEX receipts_idempotency ON receipts (lifecycle_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX receipts_deleted ON receipts (deleted_session) WHERE deleted_session IS NOT NULL;
CREATE INDEX receipts_incomplete ON receipts (lifecycle_id) WHERE missing IS NOT NULL;
CREATE INDEX sessions_ancestor ON sessions (ancestor) WHERE ancestor IS NOT NULL;
CREATE INDEX events_item ON events (lifecycle_id, item_key, seq) WHERE item_key IS NOT NULL;
CREATE INDEX events_rater ON events (lifecycle_id, rater, seq) WHERE rater IS NOT NULL;
CREATE INDEX events_person ON events (rater) WHERE rater <> '';
CREATE INDEX events_tools ON events (lifecycle_id, seq) WHERE type = 'tools/offered';
CREATE UNIQUE INDEX events_message ON events (lifecycle_id, message_id) WHERE message_id IS NOT NULL;
CREATE INDEX own_ids_seq ON own_ids (lifecycle_id, seq);
CREATE INDEX feedback_items_person ON feedback_items (rater) WHERE rater <> '' AND event_seq IS NULL;
CREATE INDEX imports_digest ON imports (digest);
CREATE INDEX imports_source ON imports (source);
INSERT INTO sayso_meta VALUES ('kind', 'host');
INSERT INTO sayso_meta VALUES ('id', '6d0aa04f-dd7c-4f22-b7a5-feebe5bec1b1');
INSERT INTO sayso_meta VALUES ('secret', '20e61e2b2ddaedff0dfc516b3a41f0e8edc087a84f5da2c0db91fe96e0abea68');
INSERT INTO alembic_version VALUES ('host_0009');
INSERT INTO consents VALUES ('dca87424b30342c0960d66d680bb8eb2', NULL, NULL, '{"turn":1,"last_hider":null,"undecided":null,"window":"[]","is_window_home":false,"has_revoked":false,"has_omitted":false,"origin":"14020f308b440e6ec4f995df","revoked_unseen_at":null}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO consents VALUES ('eb37a07de3e940fe88436e4c84e6f90f', NULL, NULL, '{"turn":0,"last_hider":null,"undecided":null,"window":"[]","is_window_home":false,"has_revoked":false,"has_omitted":false,"origin":null,"revoked_unseen_at":null}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO consents VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 'session', NULL, '{"turn":0,"last_hider":null,"undecided":null,"window":"[]","is_window_home":false,"has_revoked":true,"has_omitted":false,"origin":null,"revoked_unseen_at":null}', 'revoked', 0, '[4,4611686018427387904]', '{"marked":{"revoked":"[0,3]"},"bookkeeping":"[]","revokedAt":4}', NULL);
INSERT INTO traces VALUES ('52b66953d43d1f633527e22e5020ceb2', 'bc43e84a7cf2418299a99dfab89b6332', 'rater', '2c905eb7b6d1e21c804754d9bde74a424b443bf7737d9be143eb9938d0e527a5bc89232ca49eba40409f564ce21a98da90acae33f63ca3bc852c7019dbe7ea1b61165e91dbe2132145a140bae672e5da26a2e62487b2da7b7703495f295d10c6');
INSERT INTO outline VALUES ('dca87424b30342c0960d66d680bb8eb2', 0, 'context', '9acd3798bde8e9b33d7e22a9', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('dca87424b30342c0960d66d680bb8eb2', 1, 'question', 'eafaa9c624e180183e47c1fc', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('dca87424b30342c0960d66d680bb8eb2', 2, 'answer', 'acdc7e2efb48a3a77bccd0a1', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('dca87424b30342c0960d66d680bb8eb2', 3, 'result', '89441359837bae9e003b3057', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('dca87424b30342c0960d66d680bb8eb2', 4, 'answer', '933cc7437afb3c205d870fbe', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('eb37a07de3e940fe88436e4c84e6f90f', 0, 'question', '6d7e65ba0e05f5f564fce752', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('eb37a07de3e940fe88436e4c84e6f90f', 1, 'answer', '6fd7f82e98da5a80c679c9b9', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 0, 'question', '6d7e65ba0e05f5f564fce752', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 1, 'answer', '6fd7f82e98da5a80c679c9b9', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turns VALUES ('dca87424b30342c0960d66d680bb8eb2', 1, '[1,4]', '[]', '[]');
INSERT INTO turns VALUES ('eb37a07de3e940fe88436e4c84e6f90f', 0, '[0,1]', '[]', '[]');
INSERT INTO turns VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 0, '[0,1]', '[]', '[]');
INSERT INTO revoked VALUES ('bc43e84a7cf2418299a99dfab89b6332', '6d7e65ba0e05f5f564fce752', 1);
INSERT INTO revoked VALUES ('bc43e84a7cf2418299a99dfab89b6332', '6fd7f82e98da5a80c679c9b9', 1);
INSERT INTO revoked VALUES ('fe55ea63ffeb40298e0a1902c83e533b', '6d7e65ba0e05f5f564fce752', 1);
INSERT INTO revoked VALUES ('fe55ea63ffeb40298e0a1902c83e533b', '6fd7f82e98da5a80c679c9b9', 1);
INSERT INTO deliveries VALUES ('eb37a07de3e940fe88436e4c84e6f90f', 'http://127.0.0.1:4318/v1/logs', 'rated', 1, NULL, NULL, '[0,2]', '[0,2]', '[]', 3, 0, 0, 0, NULL, 0, '[]', '[]');
INSERT INTO deliveries VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 'http://127.0.0.1:4318/v1/logs', 'revoked', 1, 'rated', 3, '[0,1,3,4]', '[0,1,3,4]', '[]', 4, 0, 0, 0, NULL, 0, '[]', '[]');
INSERT INTO deliveries VALUES ('bc43e84a7cf2418299a99dfab89b6332', 'http://127.0.0.1:4318/v1/logs', 'deleted', 1, 'rated', 3, '[0,1,3,3]', '[0,1,3,3]', '[]', 3, 0, 0, 0, NULL, 0, '[]', '[]');
INSERT INTO grants VALUES (5, 'eb37a07de3e940fe88436e4c84e6f90f', 'http://127.0.0.1:4318/v1/logs', 3, NULL, '[0,1,3,3]', '["default"]', 2113975348543, 1798615348543, 1798615348543, 0, 0, NULL, '[]', NULL, NULL);
INSERT INTO grants VALUES (6, 'bc43e84a7cf2418299a99dfab89b6332', 'http://127.0.0.1:4318/v1/logs', 4, NULL, '[4,4]', '[]', NULL, 1798615348545, 1798615348545, 0, 0, NULL, '[]', NULL, NULL);
INSERT INTO receipts VALUES ('bc43e84a7cf2418299a99dfab89b6332', 3, 'http://127.0.0.1:4318/v1/logs', 'remark', NULL, NULL, 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:43313.', '["default"]', 1798615348218, 'sent', NULL, 1798615348469, NULL, NULL, 'cca9d2b5a35200baffabd48284816590');
INSERT INTO receipts VALUES ('bc43e84a7cf2418299a99dfab89b6332', 4, 'http://127.0.0.1:4318/v1/logs', 'revocation', NULL, NULL, 'feedback', 'A request to erase what was shared will be sent to 127.0.0.1:43313.', '[]', 1798615348545, 'waiting', NULL, NULL, NULL, NULL, 'cca9d2b5a35200baffabd48284816590');
INSERT INTO receipts VALUES ('eb37a07de3e940fe88436e4c84e6f90f', 2, 'http://127.0.0.1:4318/v1/logs', 'rating', '0e0f9d89-e147-4b29-bf6e-32c9efaa6520', 'ann', 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:43313.', '["default"]', 1798615348199, 'sent', NULL, 1798615348469, NULL, NULL, NULL);
INSERT INTO receipts VALUES ('eb37a07de3e940fe88436e4c84e6f90f', 3, 'http://127.0.0.1:4318/v1/logs', 'remark', NULL, NULL, 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:43313.', '["default"]', 1798615348543, 'waiting', NULL, NULL, NULL, NULL, NULL);
INSERT INTO receipts VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 3, 'http://127.0.0.1:4318/v1/logs', 'remark', NULL, NULL, 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:43313.', '["default"]', 1798615348217, 'sent', NULL, 1798615348469, NULL, NULL, NULL);
INSERT INTO receipts VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 4, 'http://127.0.0.1:4318/v1/logs', 'revocation', NULL, NULL, 'feedback', 'A request to erase what was shared will be sent to 127.0.0.1:43313.', '[]', 1798615348478, 'sent', NULL, 1798615348522, NULL, NULL, NULL);
INSERT INTO id_forms VALUES ('bc43e84a7cf2418299a99dfab89b6332', 'http://127.0.0.1:4318/v1/logs', 'cca9d2b5a35200baffabd48284816590', 0);
INSERT INTO sessions VALUES (1, 'dca87424b30342c0960d66d680bb8eb2', 'weather', 1, 1798615348183, 1798615348186, NULL, '"An umbrella for Portland"', NULL, NULL, NULL, 5, NULL, 0);
INSERT INTO sessions VALUES (2, 'eb37a07de3e940fe88436e4c84e6f90f', 'rated', 1, 1798615348191, 1798615348542, '"/srv/shop"', NULL, NULL, NULL, NULL, 4, NULL, 0);
INSERT INTO sessions VALUES (3, 'fe55ea63ffeb40298e0a1902c83e533b', 'revoked', 1, 1798615348201, 1798615348476, '"/srv/shop"', NULL, 'rated', 'eb37a07de3e940fe88436e4c84e6f90f', 3, 5, NULL, 0);
INSERT INTO events VALUES ('dca87424b30342c0960d66d680bb8eb2', 0, 'system/message', 1798615348186, 125, 'm1', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"m1","role":"system","parts":[{"type":"text","content":"You are a travel assistant. Use your tools for the weather."}]}');
INSERT INTO events VALUES ('dca87424b30342c0960d66d680bb8eb2', 1, 'user/message', 1798615348186, 159, 'm2', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"m2","role":"user","parts":[{"type":"text","content":"I land in Portland, Maine tonight. Do I need an umbrella? You can reach me at dana@example.com."}]}');
INSERT INTO events VALUES ('dca87424b30342c0960d66d680bb8eb2', 2, 'assistant/message', 1798615348186, 160, 'm3', 1, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"example-model"}', NULL, '{"id":"m3","role":"assistant","parts":[{"type":"tool_call","id":"call_1","name":"get_weather","arguments":{"city":"Portland, Oregon"}}],"model":"example-model"}');
INSERT INTO events VALUES ('dca87424b30342c0960d66d680bb8eb2', 3, 'tool/result', 1798615348186, 130, 'm4', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"m4","role":"tool","parts":[{"type":"tool_call_response","id":"call_1","response":"{\"sky\": \"clear\", \"celsius\": 21}"}]}');
INSERT INTO events VALUES ('dca87424b30342c0960d66d680bb8eb2', 4, 'assistant/message', 1798615348186, 158, 'm5', 1, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"example-model"}', NULL, '{"id":"m5","role":"assistant","parts":[{"type":"text","content":"No umbrella needed: Portland, Oregon is clear tonight, at 21 °C."}],"model":"example-model"}');
INSERT INTO events VALUES ('eb37a07de3e940fe88436e4c84e6f90f', 0, 'user/message', 1798615348192, 128, '6a2ddaba-29ad-45c1-852c-c4df6fc1cb16', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"6a2ddaba-29ad-45c1-852c-c4df6fc1cb16","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}');
INSERT INTO events VALUES ('eb37a07de3e940fe88436e4c84e6f90f', 1, 'assistant/message', 1798615348193, 152, '0e0f9d89-e147-4b29-bf6e-32c9efaa6520', 1, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"id":"0e0f9d89-e147-4b29-bf6e-32c9efaa6520","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}');
INSERT INTO events VALUES ('eb37a07de3e940fe88436e4c84e6f90f', 2, 'feedback/message-put', 1798615348198, 270, NULL, 0, NULL, NULL, '["0e0f9d89-e147-4b29-bf6e-32c9efaa6520","ann"]', 'ann', 'session', '[0,2]', '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"sessionId":"rated","item":{"messageId":"0e0f9d89-e147-4b29-bf6e-32c9efaa6520","rating":"negative","note":"wrong","correction":"Rain.","rater":"ann","share":"session","version":"7216c579-bf0e-4a25-a4da-a56b3969fea5","createdAt":1798615348197,"updatedAt":1798615348197}}');
INSERT INTO events VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 0, 'user/message', 1798615348192, 128, '6a2ddaba-29ad-45c1-852c-c4df6fc1cb16', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"6a2ddaba-29ad-45c1-852c-c4df6fc1cb16","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}');
INSERT INTO events VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 1, 'assistant/message', 1798615348193, 152, '0e0f9d89-e147-4b29-bf6e-32c9efaa6520', 1, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"id":"0e0f9d89-e147-4b29-bf6e-32c9efaa6520","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}');
INSERT INTO events VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 2, 'feedback/message-put', 1798615348198, 270, NULL, 0, NULL, NULL, NULL, 'ann', 'session', '[0,2]', '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"sessionId":"rated","item":{"messageId":"0e0f9d89-e147-4b29-bf6e-32c9efaa6520","rating":"negative","note":"wrong","correction":"Rain.","rater":"ann","share":"session","version":"7216c579-bf0e-4a25-a4da-a56b3969fea5","createdAt":1798615348197,"updatedAt":1798615348197}}');
INSERT INTO events VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 3, 'feedback/record', 1798615348216, 15, NULL, 0, NULL, NULL, NULL, '', 'session', '[0,1,3,3]', '{"app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"text":"slow"}');
INSERT INTO events VALUES ('fe55ea63ffeb40298e0a1902c83e533b', 4, 'feedback/revoke', 1798615348476, 2, NULL, 0, NULL, NULL, NULL, NULL, 'feedback', '[4,4]', NULL, NULL, '{}');
INSERT INTO events VALUES ('eb37a07de3e940fe88436e4c84e6f90f', 3, 'feedback/record', 1798615348542, 24, NULL, 0, NULL, NULL, NULL, '', 'session', '[0,1,3,3]', '{"app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"text":"still waiting"}');
INSERT INTO events VALUES ('bc43e84a7cf2418299a99dfab89b6332', 4, 'feedback/revoke', 1798615348544, 2, NULL, 0, NULL, NULL, NULL, NULL, 'feedback', '[4,4]', NULL, NULL, '{}');
INSERT INTO feedback_items VALUES (1, 'eb37a07de3e940fe88436e4c84e6f90f', '["0e0f9d89-e147-4b29-bf6e-32c9efaa6520","ann"]', 2, '{"messageId":"0e0f9d89-e147-4b29-bf6e-32c9efaa6520","rating":"negative","note":"wrong","correction":"Rain.","rater":"ann","share":"session","version":"7216c579-bf0e-4a25-a4da-a56b3969fea5","createdAt":1798615348197,"updatedAt":1798615348197}', 'ann');
INSERT INTO feedback_items VALUES (2, 'eb37a07de3e940fe88436e4c84e6f90f', '["0e0f9d89-e147-4b29-bf6e-32c9efaa6520",null]', NULL, '{"messageId":"0e0f9d89-e147-4b29-bf6e-32c9efaa6520","rating":"positive","note":"just mine","share":"none","version":"6b6e5621-e81c-4466-a482-2ba2c677c208","createdAt":1798615348201,"updatedAt":1798615348201}', NULL);
INSERT INTO imports VALUES ('dca87424b30342c0960d66d680bb8eb2', 'dd32f3757f2643f3ac3266d18951ab52', '0882abfb3e590d738f00021cf0834cff', '["6QYoUUIYtFNl8v5ZgtkpDwto2di3VIE8Ks3quTDfPnhKfReqIOnoZg==","",[0,1,2,3,4],[],5,[]]');
