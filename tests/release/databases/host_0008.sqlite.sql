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
CREATE INDEX grants_session ON grants (lifecycle_id, destination);
CREATE INDEX grants_due ON grants (destination, due_at);
CREATE INDEX receipts_incomplete ON receipts (lifecycle_id) WHERE missing IS NOT NULL;
CREATE INDEX receipts_deleted ON receipts (deleted_session) WHERE deleted_session IS NOT NULL;
CREATE INDEX receipts_idempotency ON receipts (lifecycle_id, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX sessions_ancestor ON sessions (ancestor) WHERE ancestor IS NOT NULL;
CREATE UNIQUE INDEX events_message ON events (lifecycle_id, message_id) WHERE message_id IS NOT NULL;
CREATE INDEX events_item ON events (lifecycle_id, item_key, seq) WHERE item_key IS NOT NULL;
CREATE INDEX events_person ON events (rater) WHERE rater <> '';
CREATE INDEX events_rater ON events (lifecycle_id, rater, seq) WHERE rater IS NOT NULL;
CREATE INDEX own_ids_seq ON own_ids (lifecycle_id, seq);
CREATE INDEX feedback_items_person ON feedback_items (rater) WHERE rater <> '' AND event_seq IS NULL;
CREATE INDEX imports_source ON imports (source);
CREATE INDEX imports_digest ON imports (digest);
INSERT INTO sayso_meta VALUES ('kind', 'host');
INSERT INTO sayso_meta VALUES ('id', '65a23619-01bc-4b4a-9132-cdd6cae0ad8a');
INSERT INTO sayso_meta VALUES ('secret', '490a3c989ede80c3e604cc71f7d8bc64671311f3ac48bdf1fe00c67e029acffa');
INSERT INTO alembic_version VALUES ('host_0008');
INSERT INTO consents VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', NULL, NULL, '{"turn":1,"last_hider":null,"undecided":null,"window":"[]","is_window_home":false,"has_revoked":false,"has_omitted":false,"origin":"7a5d7f13f88ecaaced6f4ca4","revoked_unseen_at":null}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO consents VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', NULL, NULL, '{"turn":0,"last_hider":null,"undecided":null,"window":"[]","is_window_home":false,"has_revoked":false,"has_omitted":false,"origin":null,"revoked_unseen_at":null}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO consents VALUES ('30fd3c57175242a79ead671caaa62ff9', 'session', NULL, '{"turn":0,"last_hider":null,"undecided":null,"window":"[]","is_window_home":false,"has_revoked":true,"has_omitted":false,"origin":null,"revoked_unseen_at":null}', 'revoked', 0, '[4,4611686018427387904]', '{"marked":{"revoked":"[0,3]"},"bookkeeping":"[]","revokedAt":4}', NULL);
INSERT INTO traces VALUES ('1ede6bc04625d7aa6a4466e504e7ebe4', '0a4b914f21b14e288a249179c9435ff1', 'rater', '81377bccd326cb1cb663703ff66c6c2bd8abfe0602ae5ac37245eae5f4ea70224e8e2ff9d92c94b16b0502d30fe4ddb15db69c79fa06df068ec5fd7c4143a10e6abbe44663eff4d562f4c2fdb1db0a635733b3affacd67e958cfc9714e9bfefc');
INSERT INTO outline VALUES ('30fd3c57175242a79ead671caaa62ff9', 0, 'question', 'ab80f18e8a85ba0b8a4d9f6a', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('30fd3c57175242a79ead671caaa62ff9', 1, 'answer', '7186f800afbbdf2294fa1cb0', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', 0, 'question', 'ab80f18e8a85ba0b8a4d9f6a', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', 1, 'answer', '7186f800afbbdf2294fa1cb0', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 0, 'context', 'ef9af241122f735b5353f713', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 1, 'question', 'c95239695a3574801f6f60fe', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 2, 'answer', '100fc14843d2323dda35606b', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 3, 'result', '9167c81a11e8c22d32636391', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO outline VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 4, 'answer', 'da35cd93846b86ec840bc9ee', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO turns VALUES ('30fd3c57175242a79ead671caaa62ff9', 0, '[0,1]', '[]', '[]');
INSERT INTO turns VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', 0, '[0,1]', '[]', '[]');
INSERT INTO turns VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 1, '[1,4]', '[]', '[]');
INSERT INTO revoked VALUES ('0a4b914f21b14e288a249179c9435ff1', '7186f800afbbdf2294fa1cb0', 1);
INSERT INTO revoked VALUES ('0a4b914f21b14e288a249179c9435ff1', 'ab80f18e8a85ba0b8a4d9f6a', 1);
INSERT INTO revoked VALUES ('30fd3c57175242a79ead671caaa62ff9', '7186f800afbbdf2294fa1cb0', 1);
INSERT INTO revoked VALUES ('30fd3c57175242a79ead671caaa62ff9', 'ab80f18e8a85ba0b8a4d9f6a', 1);
INSERT INTO deliveries VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', 'http://127.0.0.1:4318/v1/logs', 'rated', 1, NULL, NULL, '[0,2]', '[0,2]', '[]', 3, 0, 0, 0, NULL, 0, '[]', '[]');
INSERT INTO deliveries VALUES ('30fd3c57175242a79ead671caaa62ff9', 'http://127.0.0.1:4318/v1/logs', 'revoked', 1, 'rated', 3, '[0,1,3,4]', '[0,1,3,4]', '[]', 4, 0, 0, 0, NULL, 0, '[]', '[]');
INSERT INTO deliveries VALUES ('0a4b914f21b14e288a249179c9435ff1', 'http://127.0.0.1:4318/v1/logs', 'deleted', 1, 'rated', 3, '[0,1,3,3]', '[0,1,3,3]', '[]', 3, 0, 0, 0, NULL, 0, '[]', '[]');
INSERT INTO grants VALUES (5, '4db104512b7a42e19d926fb2cb3b5f8c', 'http://127.0.0.1:4318/v1/logs', 3, NULL, '[0,1,3,3]', '["default"]', 2113961487810, 1798601487810, 1798601487810, 0, 0, NULL, '[]', NULL, NULL);
INSERT INTO grants VALUES (6, '0a4b914f21b14e288a249179c9435ff1', 'http://127.0.0.1:4318/v1/logs', 4, NULL, '[4,4]', '[]', NULL, 1798601487812, 1798601487812, 0, 0, NULL, '[]', NULL, NULL);
INSERT INTO receipts VALUES ('0a4b914f21b14e288a249179c9435ff1', 3, 'http://127.0.0.1:4318/v1/logs', 'remark', NULL, NULL, 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:37565.', '["default"]', 1798601487675, 'sent', NULL, 1798601487755, NULL, NULL, '0478ad2e28b889cedb05571a8b552c1c');
INSERT INTO receipts VALUES ('0a4b914f21b14e288a249179c9435ff1', 4, 'http://127.0.0.1:4318/v1/logs', 'revocation', NULL, NULL, 'feedback', 'A request to erase what was shared will be sent to 127.0.0.1:37565.', '[]', 1798601487812, 'waiting', NULL, NULL, NULL, NULL, '0478ad2e28b889cedb05571a8b552c1c');
INSERT INTO receipts VALUES ('30fd3c57175242a79ead671caaa62ff9', 3, 'http://127.0.0.1:4318/v1/logs', 'remark', NULL, NULL, 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:37565.', '["default"]', 1798601487674, 'sent', NULL, 1798601487755, NULL, NULL, NULL);
INSERT INTO receipts VALUES ('30fd3c57175242a79ead671caaa62ff9', 4, 'http://127.0.0.1:4318/v1/logs', 'revocation', NULL, NULL, 'feedback', 'A request to erase what was shared will be sent to 127.0.0.1:37565.', '[]', 1798601487766, 'sent', NULL, 1798601487796, NULL, NULL, NULL);
INSERT INTO receipts VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', 2, 'http://127.0.0.1:4318/v1/logs', 'rating', '07cb4632-8e9b-470a-8a88-4928046c4ad6', 'ann', 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:37565.', '["default"]', 1798601487656, 'sent', NULL, 1798601487755, NULL, NULL, NULL);
INSERT INTO receipts VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', 3, 'http://127.0.0.1:4318/v1/logs', 'remark', NULL, NULL, 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:37565.', '["default"]', 1798601487810, 'waiting', NULL, NULL, NULL, NULL, NULL);
INSERT INTO id_forms VALUES ('0a4b914f21b14e288a249179c9435ff1', 'http://127.0.0.1:4318/v1/logs', '0478ad2e28b889cedb05571a8b552c1c', 0);
INSERT INTO sessions VALUES (1, '98cda64ddc0d49b4ba2a7e21f723ff3f', 'weather', 1, 1798601487642, 1798601487646, NULL, '"An umbrella for Portland"', NULL, NULL, NULL, 5, NULL, 0);
INSERT INTO sessions VALUES (2, '4db104512b7a42e19d926fb2cb3b5f8c', 'rated', 1, 1798601487650, 1798601487810, '"/srv/shop"', NULL, NULL, NULL, NULL, 4, NULL, 0);
INSERT INTO sessions VALUES (3, '30fd3c57175242a79ead671caaa62ff9', 'revoked', 1, 1798601487660, 1798601487765, '"/srv/shop"', NULL, 'rated', '4db104512b7a42e19d926fb2cb3b5f8c', 3, 5, NULL, 0);
INSERT INTO events VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 0, 'system/message', 1798601487645, 125, 'm1', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"m1","role":"system","parts":[{"type":"text","content":"You are a travel assistant. Use your tools for the weather."}]}');
INSERT INTO events VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 1, 'user/message', 1798601487645, 159, 'm2', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"m2","role":"user","parts":[{"type":"text","content":"I land in Portland, Maine tonight. Do I need an umbrella? You can reach me at dana@example.com."}]}');
INSERT INTO events VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 2, 'assistant/message', 1798601487645, 160, 'm3', 1, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"example-model"}', NULL, '{"id":"m3","role":"assistant","parts":[{"type":"tool_call","id":"call_1","name":"get_weather","arguments":{"city":"Portland, Oregon"}}],"model":"example-model"}');
INSERT INTO events VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 3, 'tool/result', 1798601487645, 130, 'm4', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"m4","role":"tool","parts":[{"type":"tool_call_response","id":"call_1","response":"{\"sky\": \"clear\", \"celsius\": 21}"}]}');
INSERT INTO events VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 4, 'assistant/message', 1798601487645, 158, 'm5', 1, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"example-model"}', NULL, '{"id":"m5","role":"assistant","parts":[{"type":"text","content":"No umbrella needed: Portland, Oregon is clear tonight, at 21 °C."}],"model":"example-model"}');
INSERT INTO events VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', 0, 'user/message', 1798601487650, 128, '96c32cac-a5a4-4f43-b5f3-f560a79ead11', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"96c32cac-a5a4-4f43-b5f3-f560a79ead11","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}');
INSERT INTO events VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', 1, 'assistant/message', 1798601487651, 152, '07cb4632-8e9b-470a-8a88-4928046c4ad6', 1, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"id":"07cb4632-8e9b-470a-8a88-4928046c4ad6","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}');
INSERT INTO events VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', 2, 'feedback/message-put', 1798601487654, 270, NULL, 0, NULL, NULL, '["07cb4632-8e9b-470a-8a88-4928046c4ad6","ann"]', 'ann', 'session', '[0,2]', '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"sessionId":"rated","item":{"messageId":"07cb4632-8e9b-470a-8a88-4928046c4ad6","rating":"negative","note":"wrong","correction":"Rain.","rater":"ann","share":"session","version":"a5a3dae7-1754-4ba8-ac59-0f9514a2d8fe","createdAt":1798601487653,"updatedAt":1798601487653}}');
INSERT INTO events VALUES ('30fd3c57175242a79ead671caaa62ff9', 0, 'user/message', 1798601487650, 128, '96c32cac-a5a4-4f43-b5f3-f560a79ead11', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"96c32cac-a5a4-4f43-b5f3-f560a79ead11","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}');
INSERT INTO events VALUES ('30fd3c57175242a79ead671caaa62ff9', 1, 'assistant/message', 1798601487651, 152, '07cb4632-8e9b-470a-8a88-4928046c4ad6', 1, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"id":"07cb4632-8e9b-470a-8a88-4928046c4ad6","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}');
INSERT INTO events VALUES ('30fd3c57175242a79ead671caaa62ff9', 2, 'feedback/message-put', 1798601487654, 270, NULL, 0, NULL, NULL, NULL, 'ann', 'session', '[0,2]', '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"sessionId":"rated","item":{"messageId":"07cb4632-8e9b-470a-8a88-4928046c4ad6","rating":"negative","note":"wrong","correction":"Rain.","rater":"ann","share":"session","version":"a5a3dae7-1754-4ba8-ac59-0f9514a2d8fe","createdAt":1798601487653,"updatedAt":1798601487653}}');
INSERT INTO events VALUES ('30fd3c57175242a79ead671caaa62ff9', 3, 'feedback/record', 1798601487674, 15, NULL, 0, NULL, NULL, NULL, '', 'session', '[0,1,3,3]', '{"app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"text":"slow"}');
INSERT INTO events VALUES ('30fd3c57175242a79ead671caaa62ff9', 4, 'feedback/revoke', 1798601487765, 2, NULL, 0, NULL, NULL, NULL, NULL, 'feedback', '[4,4]', NULL, NULL, '{}');
INSERT INTO events VALUES ('4db104512b7a42e19d926fb2cb3b5f8c', 3, 'feedback/record', 1798601487810, 24, NULL, 0, NULL, NULL, NULL, '', 'session', '[0,1,3,3]', '{"app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"text":"still waiting"}');
INSERT INTO events VALUES ('0a4b914f21b14e288a249179c9435ff1', 4, 'feedback/revoke', 1798601487812, 2, NULL, 0, NULL, NULL, NULL, NULL, 'feedback', '[4,4]', NULL, NULL, '{}');
INSERT INTO feedback_items VALUES (1, '4db104512b7a42e19d926fb2cb3b5f8c', '["07cb4632-8e9b-470a-8a88-4928046c4ad6","ann"]', 2, '{"messageId":"07cb4632-8e9b-470a-8a88-4928046c4ad6","rating":"negative","note":"wrong","correction":"Rain.","rater":"ann","share":"session","version":"a5a3dae7-1754-4ba8-ac59-0f9514a2d8fe","createdAt":1798601487653,"updatedAt":1798601487653}', 'ann');
INSERT INTO feedback_items VALUES (2, '4db104512b7a42e19d926fb2cb3b5f8c', '["07cb4632-8e9b-470a-8a88-4928046c4ad6",null]', NULL, '{"messageId":"07cb4632-8e9b-470a-8a88-4928046c4ad6","rating":"positive","note":"just mine","share":"none","version":"474b428e-c82b-4f7e-bd5f-6e8aa21eaac5","createdAt":1798601487659,"updatedAt":1798601487659}', NULL);
INSERT INTO imports VALUES ('98cda64ddc0d49b4ba2a7e21f723ff3f', 'dd32f3757f2643f3ac3266d18951ab52', '0882abfb3e590d738f00021cf0834cff', '["6QYoUUIYtFNl8v5ZgtkpDwto2di3VIE8Ks3quTDfPnhKfReqIOnoZg==","",[0,1,2,3,4],[],5,[]]');
