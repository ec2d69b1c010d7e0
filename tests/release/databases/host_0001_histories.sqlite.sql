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
	turn_seq BIGINT, 
	resumed_at BIGINT, 
	share_from BIGINT NOT NULL, 
	PRIMARY KEY (position), 
	CONSTRAINT sessions_lifecycle UNIQUE (lifecycle_id), 
	CONSTRAINT sessions_id UNIQUE (id)
);
CREATE INDEX sessions_ancestor ON sessions (ancestor) WHERE ancestor IS NOT NULL;
CREATE TABLE events (
	lifecycle_id TEXT NOT NULL, 
	seq BIGINT NOT NULL, 
	type TEXT NOT NULL, 
	time BIGINT NOT NULL, 
	size INTEGER NOT NULL, 
	turn_seq BIGINT, 
	message_id TEXT, 
	rateable BOOLEAN NOT NULL, 
	replaces_first BIGINT, 
	replaces_last BIGINT, 
	item_key TEXT, 
	shares TEXT, 
	data TEXT NOT NULL, 
	PRIMARY KEY (lifecycle_id, seq)
);
CREATE UNIQUE INDEX events_message ON events (lifecycle_id, message_id) WHERE message_id IS NOT NULL;
CREATE INDEX events_item ON events (lifecycle_id, item_key, seq) WHERE item_key IS NOT NULL;
CREATE TABLE feedback_items (
	position INTEGER NOT NULL, 
	lifecycle_id TEXT NOT NULL, 
	item_key TEXT NOT NULL, 
	event_seq BIGINT, 
	item TEXT NOT NULL, 
	PRIMARY KEY (position), 
	CONSTRAINT feedback_items_key UNIQUE (lifecycle_id, item_key)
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
	reason TEXT
);
CREATE INDEX grants_due ON grants (destination, due_at);
CREATE INDEX grants_session ON grants (lifecycle_id, destination);
CREATE TABLE imports (
	lifecycle_id TEXT NOT NULL, 
	source TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	state TEXT NOT NULL, 
	PRIMARY KEY (lifecycle_id)
);
CREATE INDEX imports_digest ON imports (digest);
CREATE INDEX imports_source ON imports (source);
INSERT INTO sayso_meta VALUES ('kind', 'host');
INSERT INTO sayso_meta VALUES ('id', 'b0ffdeb6-6423-4cef-84ba-253bbf131ab3');
INSERT INTO sayso_meta VALUES ('secret', '663fb7843d1b55a42396a3da2d24b2646ed4fa78cc239e05f28c735be5657623');
INSERT INTO alembic_version VALUES ('host_0001');
INSERT INTO sessions VALUES (1, '4b309d7005aa4df0a8aca57825cf8976', 'revoked', 1, 1798587806624, 1798587806859, NULL, NULL, NULL, NULL, NULL, 12, 10, 6, 5);
INSERT INTO sessions VALUES (2, '94baa69fd1ed4aa6846d844329fa871f', 'cut fork', 1, 1798587806837, 1798587806837, NULL, NULL, 'revoked', '4b309d7005aa4df0a8aca57825cf8976', 2, 2, 0, NULL, 2);
INSERT INTO sessions VALUES (3, '69a0d9252be944afb0d3cb7f135938a1', 'fork', 1, 1798587806868, 1798587806868, NULL, NULL, 'revoked', '4b309d7005aa4df0a8aca57825cf8976', 12, 12, 10, 6, 5);
INSERT INTO sessions VALUES (4, '315685930b9c4ef884ee72a64ce10277', 'cleared', 1, 1798587806875, 1798587806891, NULL, NULL, NULL, NULL, NULL, 7, 5, NULL, 5);
INSERT INTO sessions VALUES (5, '6f9737edbb48496881769d1b35341796', 'edited', 1, 1798587806894, 1798587806906, NULL, NULL, NULL, NULL, NULL, 6, 0, 4, 0);
INSERT INTO sessions VALUES (6, '7b0cf94797244ccc975522bc1a4d0038', 'front', 1, 1798587806907, 1798587806920, NULL, NULL, NULL, NULL, NULL, 5, 2, NULL, 0);
INSERT INTO sessions VALUES (7, 'dd9c64f3bd704e0f999b7500502eed09', 'summarised', 1, 1798587806923, 1798587806938, NULL, NULL, NULL, NULL, NULL, 5, 2, NULL, 0);
INSERT INTO sessions VALUES (8, '6f5930bc5aef441085c302f108f9d385', 'copy', 1, 1798587806951, 1798587806952, NULL, NULL, NULL, NULL, NULL, 4, 2, NULL, 0);
INSERT INTO sessions VALUES (9, 'd8fb1e23ceb74fc481eb80e6adec64c7', 'imported', 1, 1798587806960, 1798587806970, NULL, NULL, NULL, NULL, NULL, 5, 2, NULL, 4);
INSERT INTO sessions VALUES (10, 'ece3f3705f0047f283e292f4dad11817', 'unsent', 1, 1798587806979, 1798587806987, NULL, NULL, NULL, NULL, NULL, 5, 2, NULL, 0);
INSERT INTO sessions VALUES (11, '49ee697b9851468fa9356de8788a3ed6', 'window', 1, 1798587806993, 1798587807006, NULL, NULL, NULL, NULL, NULL, 8, 5, NULL, 0);
INSERT INTO sessions VALUES (12, '5aa28353aee44964bb6b2624fee16f02', 'prompt', 1, 1798587807008, 1798587807014, NULL, NULL, NULL, NULL, NULL, 7, 1, NULL, 0);
INSERT INTO sessions VALUES (13, '4738d525e6d54eed8db145d6fe97cc51', 'raters', 1, 1798587807016, 1798587807038, NULL, NULL, NULL, NULL, NULL, 4, 0, NULL, 0);
INSERT INTO sessions VALUES (14, '838f9a28aba54cf78a75a920848ef72d', 'withdrawn', 1, 1798587807039, 1798587807047, NULL, NULL, NULL, NULL, NULL, 6, 3, NULL, 0);
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 0, 'user/message', 1798587806633, 100, 0, 'e2793a80-fbba-4a23-9d4a-b886a48889a0', 0, NULL, NULL, NULL, NULL, '{"id":"e2793a80-fbba-4a23-9d4a-b886a48889a0","role":"user","parts":[{"type":"text","content":"q1"}]}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 1, 'assistant/message', 1798587806633, 105, 0, 'dbba17aa-1824-47ab-8537-00c413cb8de3', 1, NULL, NULL, NULL, NULL, '{"id":"dbba17aa-1824-47ab-8537-00c413cb8de3","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 2, 'user/message', 1798587806633, 107, 2, 'f0d3d915-231e-49da-8f15-5e410e07dc92', 0, NULL, NULL, NULL, NULL, '{"id":"f0d3d915-231e-49da-8f15-5e410e07dc92","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 3, 'assistant/message', 1798587806633, 114, 2, '610c255f-e8bb-423b-90b2-94b9be57d4d3', 1, NULL, NULL, NULL, NULL, '{"id":"610c255f-e8bb-423b-90b2-94b9be57d4d3","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 4, 'feedback/record', 1798587806639, 15, 2, NULL, 0, NULL, NULL, NULL, '[0, 4]', '{"text":"slow"}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 5, 'feedback/revoke', 1798587806784, 2, 2, NULL, 0, NULL, NULL, NULL, '[5, 5]', '{}');
INSERT INTO events VALUES ('94baa69fd1ed4aa6846d844329fa871f', 0, 'user/message', 1798587806633, 100, 0, 'e2793a80-fbba-4a23-9d4a-b886a48889a0', 0, NULL, NULL, NULL, NULL, '{"id":"e2793a80-fbba-4a23-9d4a-b886a48889a0","role":"user","parts":[{"type":"text","content":"q1"}]}');
INSERT INTO events VALUES ('94baa69fd1ed4aa6846d844329fa871f', 1, 'assistant/message', 1798587806633, 105, 0, 'dbba17aa-1824-47ab-8537-00c413cb8de3', 1, NULL, NULL, NULL, NULL, '{"id":"dbba17aa-1824-47ab-8537-00c413cb8de3","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 6, 'system/message', 1798587806858, 72, 0, '73138cf3-d507-4c5c-afc1-bba1b481d472', 0, 1, 3, NULL, NULL, '{"id":"73138cf3-d507-4c5c-afc1-bba1b481d472","role":"system","parts":[]}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 7, 'assistant/message', 1798587806859, 112, 0, 'eab49446-0d92-44b9-9ba9-ece228ba2486', 1, NULL, NULL, NULL, NULL, '{"id":"eab49446-0d92-44b9-9ba9-ece228ba2486","role":"assistant","parts":[{"type":"text","content":"kept edit"}]}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 8, 'user/message', 1798587806859, 107, 8, '78dd7d9f-1f54-417a-aaf8-3c110eae49c2', 0, NULL, NULL, NULL, NULL, '{"id":"78dd7d9f-1f54-417a-aaf8-3c110eae49c2","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 9, 'assistant/message', 1798587806859, 114, 8, '0dde3605-6562-4fe0-a70d-94134c80dd50', 1, NULL, NULL, NULL, NULL, '{"id":"0dde3605-6562-4fe0-a70d-94134c80dd50","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 10, 'user/message', 1798587806859, 104, 10, 'e60c4f98-03d9-43c7-b6e7-2f877ea554d3', 0, NULL, NULL, NULL, NULL, '{"id":"e60c4f98-03d9-43c7-b6e7-2f877ea554d3","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO events VALUES ('4b309d7005aa4df0a8aca57825cf8976', 11, 'assistant/message', 1798587806859, 109, 10, 'bc2d7fc3-c4dc-4656-a03a-1091bf24ffee', 1, NULL, NULL, NULL, NULL, '{"id":"bc2d7fc3-c4dc-4656-a03a-1091bf24ffee","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 0, 'user/message', 1798587806633, 100, 0, 'e2793a80-fbba-4a23-9d4a-b886a48889a0', 0, NULL, NULL, NULL, NULL, '{"id":"e2793a80-fbba-4a23-9d4a-b886a48889a0","role":"user","parts":[{"type":"text","content":"q1"}]}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 1, 'assistant/message', 1798587806633, 105, 0, 'dbba17aa-1824-47ab-8537-00c413cb8de3', 1, NULL, NULL, NULL, NULL, '{"id":"dbba17aa-1824-47ab-8537-00c413cb8de3","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 2, 'user/message', 1798587806633, 107, 2, 'f0d3d915-231e-49da-8f15-5e410e07dc92', 0, NULL, NULL, NULL, NULL, '{"id":"f0d3d915-231e-49da-8f15-5e410e07dc92","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 3, 'assistant/message', 1798587806633, 114, 2, '610c255f-e8bb-423b-90b2-94b9be57d4d3', 1, NULL, NULL, NULL, NULL, '{"id":"610c255f-e8bb-423b-90b2-94b9be57d4d3","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 4, 'feedback/record', 1798587806639, 15, 2, NULL, 0, NULL, NULL, NULL, '[0, 4]', '{"text":"slow"}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 5, 'feedback/revoke', 1798587806784, 2, 2, NULL, 0, NULL, NULL, NULL, '[5, 5]', '{}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 6, 'system/message', 1798587806858, 72, 0, '73138cf3-d507-4c5c-afc1-bba1b481d472', 0, 1, 3, NULL, NULL, '{"id":"73138cf3-d507-4c5c-afc1-bba1b481d472","role":"system","parts":[]}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 7, 'assistant/message', 1798587806859, 112, 0, 'eab49446-0d92-44b9-9ba9-ece228ba2486', 1, NULL, NULL, NULL, NULL, '{"id":"eab49446-0d92-44b9-9ba9-ece228ba2486","role":"assistant","parts":[{"type":"text","content":"kept edit"}]}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 8, 'user/message', 1798587806859, 107, 8, '78dd7d9f-1f54-417a-aaf8-3c110eae49c2', 0, NULL, NULL, NULL, NULL, '{"id":"78dd7d9f-1f54-417a-aaf8-3c110eae49c2","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 9, 'assistant/message', 1798587806859, 114, 8, '0dde3605-6562-4fe0-a70d-94134c80dd50', 1, NULL, NULL, NULL, NULL, '{"id":"0dde3605-6562-4fe0-a70d-94134c80dd50","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 10, 'user/message', 1798587806859, 104, 10, 'e60c4f98-03d9-43c7-b6e7-2f877ea554d3', 0, NULL, NULL, NULL, NULL, '{"id":"e60c4f98-03d9-43c7-b6e7-2f877ea554d3","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO events VALUES ('69a0d9252be944afb0d3cb7f135938a1', 11, 'assistant/message', 1798587806859, 109, 10, 'bc2d7fc3-c4dc-4656-a03a-1091bf24ffee', 1, NULL, NULL, NULL, NULL, '{"id":"bc2d7fc3-c4dc-4656-a03a-1091bf24ffee","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO events VALUES ('315685930b9c4ef884ee72a64ce10277', 0, 'user/message', 1798587806881, 107, 0, '8ca26d9c-451a-4d2b-b214-a53ba59e0459', 0, NULL, NULL, NULL, NULL, '{"id":"8ca26d9c-451a-4d2b-b214-a53ba59e0459","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO events VALUES ('315685930b9c4ef884ee72a64ce10277', 1, 'assistant/message', 1798587806881, 114, 0, 'dbd8085f-56dc-44b6-810d-43e51f6bc334', 1, NULL, NULL, NULL, NULL, '{"id":"dbd8085f-56dc-44b6-810d-43e51f6bc334","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO events VALUES ('315685930b9c4ef884ee72a64ce10277', 2, 'user/message', 1798587806881, 109, 2, '659bbbbb-1085-47e5-b532-7d5f24954188', 0, NULL, NULL, NULL, NULL, '{"id":"659bbbbb-1085-47e5-b532-7d5f24954188","role":"user","parts":[{"type":"text","content":"asked again"}]}');
INSERT INTO events VALUES ('315685930b9c4ef884ee72a64ce10277', 3, 'assistant/message', 1798587806881, 111, 2, '254d3122-513d-49ab-8de8-edbf1e654f94', 1, NULL, NULL, NULL, NULL, '{"id":"254d3122-513d-49ab-8de8-edbf1e654f94","role":"assistant","parts":[{"type":"text","content":"a SECRET"}]}');
INSERT INTO events VALUES ('315685930b9c4ef884ee72a64ce10277', 4, 'system/message', 1798587806887, 72, 2, 'b3c09dce-679c-4c8a-84e7-dc778d204382', 0, 0, 3, NULL, NULL, '{"id":"b3c09dce-679c-4c8a-84e7-dc778d204382","role":"system","parts":[]}');
INSERT INTO events VALUES ('315685930b9c4ef884ee72a64ce10277', 5, 'user/message', 1798587806891, 104, 5, '69ba2cbb-9a97-49b6-8a5a-e4cdbf3babb8', 0, NULL, NULL, NULL, NULL, '{"id":"69ba2cbb-9a97-49b6-8a5a-e4cdbf3babb8","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO events VALUES ('315685930b9c4ef884ee72a64ce10277', 6, 'assistant/message', 1798587806891, 109, 5, '4f29794b-911e-46da-bcd8-fe608865aa65', 1, NULL, NULL, NULL, NULL, '{"id":"4f29794b-911e-46da-bcd8-fe608865aa65","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO events VALUES ('6f9737edbb48496881769d1b35341796', 0, 'user/message', 1798587806898, 104, 0, 'f0f0a114-87b9-4992-9241-eb3ee4653722', 0, NULL, NULL, NULL, NULL, '{"id":"f0f0a114-87b9-4992-9241-eb3ee4653722","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO events VALUES ('6f9737edbb48496881769d1b35341796', 1, 'assistant/message', 1798587806898, 111, 0, 'f36389f2-72ca-49bd-a78f-c82a41be2579', 1, NULL, NULL, NULL, NULL, '{"id":"f36389f2-72ca-49bd-a78f-c82a41be2579","role":"assistant","parts":[{"type":"text","content":"kept try"}]}');
INSERT INTO events VALUES ('6f9737edbb48496881769d1b35341796', 2, 'user/message', 1798587806898, 107, 2, 'ea04b7af-6b95-4e59-9979-74c00b9f725b', 0, NULL, NULL, NULL, NULL, '{"id":"ea04b7af-6b95-4e59-9979-74c00b9f725b","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO events VALUES ('6f9737edbb48496881769d1b35341796', 3, 'assistant/message', 1798587806898, 114, 2, 'b0d5a50f-151f-457f-95fe-5d6d2333965d', 1, NULL, NULL, NULL, NULL, '{"id":"b0d5a50f-151f-457f-95fe-5d6d2333965d","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO events VALUES ('6f9737edbb48496881769d1b35341796', 4, 'system/message', 1798587806905, 72, 0, '987c22ca-d165-483b-99b8-f148933b5589', 0, 1, 3, NULL, NULL, '{"id":"987c22ca-d165-483b-99b8-f148933b5589","role":"system","parts":[]}');
INSERT INTO events VALUES ('6f9737edbb48496881769d1b35341796', 5, 'assistant/message', 1798587806906, 109, 0, '776f2a38-bbd5-44c5-bd32-57ba7fadafc0', 1, NULL, NULL, NULL, NULL, '{"id":"776f2a38-bbd5-44c5-bd32-57ba7fadafc0","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO events VALUES ('7b0cf94797244ccc975522bc1a4d0038', 0, 'user/message', 1798587806912, 107, 0, '29b7c11c-dacc-49a7-840d-0c71da2b1baf', 0, NULL, NULL, NULL, NULL, '{"id":"29b7c11c-dacc-49a7-840d-0c71da2b1baf","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO events VALUES ('7b0cf94797244ccc975522bc1a4d0038', 1, 'assistant/message', 1798587806912, 114, 0, 'd07c63dc-34fe-4733-bfaf-2361d2e89d08', 1, NULL, NULL, NULL, NULL, '{"id":"d07c63dc-34fe-4733-bfaf-2361d2e89d08","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO events VALUES ('7b0cf94797244ccc975522bc1a4d0038', 2, 'user/message', 1798587806912, 104, 2, 'f21a1076-9afa-433b-a21a-5f9273f0029b', 0, NULL, NULL, NULL, NULL, '{"id":"f21a1076-9afa-433b-a21a-5f9273f0029b","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO events VALUES ('7b0cf94797244ccc975522bc1a4d0038', 3, 'assistant/message', 1798587806912, 109, 2, '29fcca3a-7f3a-43ee-8722-98be9fb51125', 1, NULL, NULL, NULL, NULL, '{"id":"29fcca3a-7f3a-43ee-8722-98be9fb51125","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO events VALUES ('7b0cf94797244ccc975522bc1a4d0038', 4, 'system/message', 1798587806920, 72, 2, 'dcb8fc69-382e-41f1-9526-09bb329a6e00', 0, 0, 1, NULL, NULL, '{"id":"dcb8fc69-382e-41f1-9526-09bb329a6e00","role":"system","parts":[]}');
INSERT INTO events VALUES ('dd9c64f3bd704e0f999b7500502eed09', 0, 'user/message', 1798587806934, 106, 0, 'bc3044fb-08ab-41a8-96e9-660805bcf1cb', 0, NULL, NULL, NULL, NULL, '{"id":"bc3044fb-08ab-41a8-96e9-660805bcf1cb","role":"user","parts":[{"type":"text","content":"kept old"}]}');
INSERT INTO events VALUES ('dd9c64f3bd704e0f999b7500502eed09', 1, 'assistant/message', 1798587806934, 109, 0, '23ebf9a5-9040-4fa4-9812-b389bb98bba9', 1, NULL, NULL, NULL, NULL, '{"id":"23ebf9a5-9040-4fa4-9812-b389bb98bba9","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO events VALUES ('dd9c64f3bd704e0f999b7500502eed09', 2, 'user/message', 1798587806934, 99, 2, 'bca320ce-a85a-40a2-9063-7f729669ce45', 0, NULL, NULL, NULL, NULL, '{"id":"bca320ce-a85a-40a2-9063-7f729669ce45","role":"user","parts":[{"type":"text","content":"q"}]}');
INSERT INTO events VALUES ('dd9c64f3bd704e0f999b7500502eed09', 3, 'assistant/message', 1798587806934, 104, 2, '69915f0f-59f0-4e62-8c94-ace4787d54de', 1, NULL, NULL, NULL, NULL, '{"id":"69915f0f-59f0-4e62-8c94-ace4787d54de","role":"assistant","parts":[{"type":"text","content":"a"}]}');
INSERT INTO events VALUES ('dd9c64f3bd704e0f999b7500502eed09', 4, 'system/message', 1798587806938, 112, 2, '351b7c3d-63ee-4460-9c17-a93ba910d092', 0, 0, 1, NULL, NULL, '{"id":"351b7c3d-63ee-4460-9c17-a93ba910d092","role":"system","parts":[{"type":"text","content":"kept summary"}]}');
INSERT INTO events VALUES ('6f5930bc5aef441085c302f108f9d385', 0, 'user/message', 1798587806952, 76, 0, 'm1', 0, NULL, NULL, NULL, NULL, '{"id":"m1","role":"user","parts":[{"type":"text","content":"kept opening"}]}');
INSERT INTO events VALUES ('6f5930bc5aef441085c302f108f9d385', 1, 'assistant/message', 1798587806952, 71, 0, 'm2', 1, NULL, NULL, NULL, NULL, '{"id":"m2","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO events VALUES ('6f5930bc5aef441085c302f108f9d385', 2, 'user/message', 1798587806952, 73, 2, 'm3', 0, NULL, NULL, NULL, NULL, '{"id":"m3","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO events VALUES ('6f5930bc5aef441085c302f108f9d385', 3, 'assistant/message', 1798587806952, 80, 2, 'm4', 1, NULL, NULL, NULL, NULL, '{"id":"m4","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO events VALUES ('d8fb1e23ceb74fc481eb80e6adec64c7', 0, 'user/message', 1798587806961, 66, 0, 'm1', 0, NULL, NULL, NULL, NULL, '{"id":"m1","role":"user","parts":[{"type":"text","content":"q1"}]}');
INSERT INTO events VALUES ('d8fb1e23ceb74fc481eb80e6adec64c7', 1, 'assistant/message', 1798587806961, 71, 0, 'm2', 1, NULL, NULL, NULL, NULL, '{"id":"m2","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO events VALUES ('d8fb1e23ceb74fc481eb80e6adec64c7', 2, 'user/message', 1798587806961, 73, 2, 'm3', 0, NULL, NULL, NULL, NULL, '{"id":"m3","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO events VALUES ('d8fb1e23ceb74fc481eb80e6adec64c7', 3, 'assistant/message', 1798587806961, 80, 2, 'm4', 1, NULL, NULL, NULL, NULL, '{"id":"m4","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO events VALUES ('d8fb1e23ceb74fc481eb80e6adec64c7', 4, 'feedback/revoke', 1798587806970, 2, 2, NULL, 0, NULL, NULL, NULL, '[4, 4]', '{}');
INSERT INTO events VALUES ('ece3f3705f0047f283e292f4dad11817', 0, 'user/message', 1798587806983, 105, 0, 'eb94765c-96ec-4e53-9233-d472084347e5', 0, NULL, NULL, NULL, NULL, '{"id":"eb94765c-96ec-4e53-9233-d472084347e5","role":"user","parts":[{"type":"text","content":"kept q1"}]}');
INSERT INTO events VALUES ('ece3f3705f0047f283e292f4dad11817', 1, 'assistant/message', 1798587806983, 110, 0, '557a5419-023a-4bcd-8aca-9ac0a4e5f553', 1, NULL, NULL, NULL, NULL, '{"id":"557a5419-023a-4bcd-8aca-9ac0a4e5f553","role":"assistant","parts":[{"type":"text","content":"kept a1"}]}');
INSERT INTO events VALUES ('ece3f3705f0047f283e292f4dad11817', 2, 'user/message', 1798587806983, 105, 2, 'bd506be7-abb3-40a4-9b3f-371a53f6aa35', 0, NULL, NULL, NULL, NULL, '{"id":"bd506be7-abb3-40a4-9b3f-371a53f6aa35","role":"user","parts":[{"type":"text","content":"kept q2"}]}');
INSERT INTO events VALUES ('ece3f3705f0047f283e292f4dad11817', 3, 'assistant/message', 1798587806983, 110, 2, 'cff93268-6490-4306-8294-03fa4fa6ddc8', 1, NULL, NULL, NULL, NULL, '{"id":"cff93268-6490-4306-8294-03fa4fa6ddc8","role":"assistant","parts":[{"type":"text","content":"kept a2"}]}');
INSERT INTO events VALUES ('ece3f3705f0047f283e292f4dad11817', 4, 'feedback/message-put', 1798587806987, 237, 2, NULL, 0, NULL, NULL, '["cff93268-6490-4306-8294-03fa4fa6ddc8",null]', '[2, 4]', '{"sessionId":"unsent","item":{"messageId":"cff93268-6490-4306-8294-03fa4fa6ddc8","rating":"negative","note":"kept note","share":"turn","version":"d59b2719-465d-4913-bcff-338e57cb5c75","createdAt":1798587806987,"updatedAt":1798587806987}}');
INSERT INTO events VALUES ('49ee697b9851468fa9356de8788a3ed6', 0, 'user/message', 1798587806998, 104, 0, '67f57dd5-f320-4690-97c4-1298a97a46ee', 0, NULL, NULL, NULL, NULL, '{"id":"67f57dd5-f320-4690-97c4-1298a97a46ee","role":"user","parts":[{"type":"text","content":"kept 1"}]}');
INSERT INTO events VALUES ('49ee697b9851468fa9356de8788a3ed6', 1, 'assistant/message', 1798587806998, 104, 0, '3b477a57-0d1b-4899-9238-af85e8fb5184', 1, NULL, NULL, NULL, NULL, '{"id":"3b477a57-0d1b-4899-9238-af85e8fb5184","role":"assistant","parts":[{"type":"text","content":"a"}]}');
INSERT INTO events VALUES ('49ee697b9851468fa9356de8788a3ed6', 2, 'user/message', 1798587806998, 100, 2, '64e273f8-86d6-4cbe-a735-a3236e37695d', 0, NULL, NULL, NULL, NULL, '{"id":"64e273f8-86d6-4cbe-a735-a3236e37695d","role":"user","parts":[{"type":"text","content":"q2"}]}');
INSERT INTO events VALUES ('49ee697b9851468fa9356de8788a3ed6', 3, 'assistant/message', 1798587806998, 104, 2, '1cc1f6c9-271d-4034-94e2-0bba3c7c178c', 1, NULL, NULL, NULL, NULL, '{"id":"1cc1f6c9-271d-4034-94e2-0bba3c7c178c","role":"assistant","parts":[{"type":"text","content":"b"}]}');
INSERT INTO events VALUES ('49ee697b9851468fa9356de8788a3ed6', 4, 'system/message', 1798587807003, 72, 2, 'cfa4b4cc-225b-4768-b228-05625445cc10', 0, 0, 1, NULL, NULL, '{"id":"cfa4b4cc-225b-4768-b228-05625445cc10","role":"system","parts":[]}');
INSERT INTO events VALUES ('49ee697b9851468fa9356de8788a3ed6', 5, 'user/message', 1798587807003, 100, 5, '7fce234b-130e-467f-a35e-6d6213e12c5e', 0, NULL, NULL, NULL, NULL, '{"id":"7fce234b-130e-467f-a35e-6d6213e12c5e","role":"user","parts":[{"type":"text","content":"q3"}]}');
INSERT INTO events VALUES ('49ee697b9851468fa9356de8788a3ed6', 6, 'assistant/message', 1798587807003, 104, 5, '064f3fcc-fd6c-4e4c-8e79-e518350de6ce', 1, NULL, NULL, NULL, NULL, '{"id":"064f3fcc-fd6c-4e4c-8e79-e518350de6ce","role":"assistant","parts":[{"type":"text","content":"c"}]}');
INSERT INTO events VALUES ('49ee697b9851468fa9356de8788a3ed6', 7, 'feedback/record', 1798587807006, 22, 5, NULL, 0, NULL, NULL, NULL, '[0, 7]', '{"text":"kept remark"}');
INSERT INTO events VALUES ('5aa28353aee44964bb6b2624fee16f02', 0, 'system/message', 1798587807009, 108, NULL, '1871e29f-078c-4160-9c66-8464bba34948', 0, NULL, NULL, NULL, NULL, '{"id":"1871e29f-078c-4160-9c66-8464bba34948","role":"system","parts":[{"type":"text","content":"SECRET 0"}]}');
INSERT INTO events VALUES ('5aa28353aee44964bb6b2624fee16f02', 1, 'user/message', 1798587807009, 104, 1, 'bb638110-fd4a-483e-9621-acace02acf01', 0, NULL, NULL, NULL, NULL, '{"id":"bb638110-fd4a-483e-9621-acace02acf01","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO events VALUES ('5aa28353aee44964bb6b2624fee16f02', 2, 'assistant/message', 1798587807009, 109, 1, '9c776151-0605-46db-90f5-eff197a5879d', 1, NULL, NULL, NULL, NULL, '{"id":"9c776151-0605-46db-90f5-eff197a5879d","role":"assistant","parts":[{"type":"text","content":"kept 0"}]}');
INSERT INTO events VALUES ('5aa28353aee44964bb6b2624fee16f02', 3, 'system/message', 1798587807012, 108, 1, '27b34d46-af07-4204-8f10-bdd71fbc62ac', 0, 0, 0, NULL, NULL, '{"id":"27b34d46-af07-4204-8f10-bdd71fbc62ac","role":"system","parts":[{"type":"text","content":"SECRET 1"}]}');
INSERT INTO events VALUES ('5aa28353aee44964bb6b2624fee16f02', 4, 'system/message', 1798587807012, 72, 1, '593483b8-97fb-483f-96e2-93532d3f7e0b', 0, 2, 2, NULL, NULL, '{"id":"593483b8-97fb-483f-96e2-93532d3f7e0b","role":"system","parts":[]}');
INSERT INTO events VALUES ('5aa28353aee44964bb6b2624fee16f02', 5, 'assistant/message', 1798587807012, 109, 1, '0c6da31a-311f-41d5-8f7d-9961a45f8462', 1, NULL, NULL, NULL, NULL, '{"id":"0c6da31a-311f-41d5-8f7d-9961a45f8462","role":"assistant","parts":[{"type":"text","content":"kept 1"}]}');
INSERT INTO events VALUES ('5aa28353aee44964bb6b2624fee16f02', 6, 'feedback/message-put', 1798587807014, 218, 1, NULL, 0, NULL, NULL, '["0c6da31a-311f-41d5-8f7d-9961a45f8462",null]', '[1, 6]', '{"sessionId":"prompt","item":{"messageId":"0c6da31a-311f-41d5-8f7d-9961a45f8462","rating":"negative","share":"turn","version":"cc0fa70b-8e9b-49ea-9c42-a13700b21f88","createdAt":1798587807014,"updatedAt":1798587807014}}');
INSERT INTO events VALUES ('4738d525e6d54eed8db145d6fe97cc51', 0, 'user/message', 1798587807017, 104, 0, '35e110bf-69a5-4aca-af05-177b798b0d20', 0, NULL, NULL, NULL, NULL, '{"id":"35e110bf-69a5-4aca-af05-177b798b0d20","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO events VALUES ('4738d525e6d54eed8db145d6fe97cc51', 1, 'assistant/message', 1798587807017, 109, 0, 'e6c113d5-cff7-45ca-9f40-c294d2833d9b', 1, NULL, NULL, NULL, NULL, '{"id":"e6c113d5-cff7-45ca-9f40-c294d2833d9b","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO events VALUES ('4738d525e6d54eed8db145d6fe97cc51', 2, 'feedback/record', 1798587807036, 31, 0, NULL, 0, NULL, NULL, NULL, '[0, 2]', '{"text":"SECRET","rater":"ann"}');
INSERT INTO events VALUES ('4738d525e6d54eed8db145d6fe97cc51', 3, 'feedback/record', 1798587807038, 36, 0, NULL, 0, NULL, NULL, NULL, '[0, 3]', '{"text":"kept remark","rater":"bob"}');
INSERT INTO events VALUES ('838f9a28aba54cf78a75a920848ef72d', 0, 'user/message', 1798587807041, 100, 0, 'cc3b171d-9358-450b-8d77-e302ea1fb62a', 0, NULL, NULL, NULL, NULL, '{"id":"cc3b171d-9358-450b-8d77-e302ea1fb62a","role":"user","parts":[{"type":"text","content":"q1"}]}');
INSERT INTO events VALUES ('838f9a28aba54cf78a75a920848ef72d', 1, 'assistant/message', 1798587807041, 105, 0, '3bcf4f29-dae0-47a3-a62f-09403c0f08d8', 1, NULL, NULL, NULL, NULL, '{"id":"3bcf4f29-dae0-47a3-a62f-09403c0f08d8","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO events VALUES ('838f9a28aba54cf78a75a920848ef72d', 2, 'feedback/message-put', 1798587807042, 224, 0, NULL, 0, NULL, NULL, '["3bcf4f29-dae0-47a3-a62f-09403c0f08d8",null]', '[0, 2]', '{"sessionId":"withdrawn","item":{"messageId":"3bcf4f29-dae0-47a3-a62f-09403c0f08d8","rating":"negative","share":"session","version":"8c5f50fc-f777-4384-b432-8e9a53320324","createdAt":1798587807042,"updatedAt":1798587807042}}');
INSERT INTO events VALUES ('838f9a28aba54cf78a75a920848ef72d', 3, 'user/message', 1798587807045, 107, 3, 'd472a0be-9e4c-41bd-b99c-53a46d9be540', 0, NULL, NULL, NULL, NULL, '{"id":"d472a0be-9e4c-41bd-b99c-53a46d9be540","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO events VALUES ('838f9a28aba54cf78a75a920848ef72d', 4, 'assistant/message', 1798587807045, 114, 3, 'c48bb105-f01d-492c-8a40-bbe0e4ba4ff6', 1, NULL, NULL, NULL, NULL, '{"id":"c48bb105-f01d-492c-8a40-bbe0e4ba4ff6","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO events VALUES ('838f9a28aba54cf78a75a920848ef72d', 5, 'feedback/message-delete', 1798587807047, 76, 3, NULL, 0, NULL, NULL, '["3bcf4f29-dae0-47a3-a62f-09403c0f08d8",null]', '[0, 5]', '{"sessionId":"withdrawn","messageId":"3bcf4f29-dae0-47a3-a62f-09403c0f08d8"}');
INSERT INTO feedback_items VALUES (1, 'ece3f3705f0047f283e292f4dad11817', '["cff93268-6490-4306-8294-03fa4fa6ddc8",null]', 4, '{"messageId":"cff93268-6490-4306-8294-03fa4fa6ddc8","rating":"negative","note":"kept note","share":"turn","version":"d59b2719-465d-4913-bcff-338e57cb5c75","createdAt":1798587806987,"updatedAt":1798587806987}');
INSERT INTO feedback_items VALUES (2, '5aa28353aee44964bb6b2624fee16f02', '["0c6da31a-311f-41d5-8f7d-9961a45f8462",null]', 6, '{"messageId":"0c6da31a-311f-41d5-8f7d-9961a45f8462","rating":"negative","share":"turn","version":"cc0fa70b-8e9b-49ea-9c42-a13700b21f88","createdAt":1798587807014,"updatedAt":1798587807014}');
INSERT INTO deliveries VALUES ('4b309d7005aa4df0a8aca57825cf8976', 'http://127.0.0.1:4318/v1/logs', 'revoked', 1, NULL, NULL, '[0, 5]', '[0, 5]', '[]', 6, 0, 0, 0, NULL, 0);
INSERT INTO deliveries VALUES ('ece3f3705f0047f283e292f4dad11817', 'http://127.0.0.1:4318/v1/logs', 'unsent', 1, NULL, NULL, '[]', '[]', '[]', 0, 0, 0, 0, NULL, 0);
INSERT INTO deliveries VALUES ('49ee697b9851468fa9356de8788a3ed6', 'http://127.0.0.1:4318/v1/logs', 'window', 1, NULL, NULL, '[]', '[]', '[]', 0, 0, 0, 0, NULL, 0);
INSERT INTO deliveries VALUES ('5aa28353aee44964bb6b2624fee16f02', 'http://127.0.0.1:4318/v1/logs', 'prompt', 1, NULL, NULL, '[]', '[]', '[]', 0, 0, 0, 0, NULL, 0);
INSERT INTO deliveries VALUES ('4738d525e6d54eed8db145d6fe97cc51', 'http://127.0.0.1:4318/v1/logs', 'raters', 1, NULL, NULL, '[]', '[]', '[]', 0, 0, 0, 0, NULL, 0);
INSERT INTO deliveries VALUES ('838f9a28aba54cf78a75a920848ef72d', 'http://127.0.0.1:4318/v1/logs', 'withdrawn', 1, NULL, NULL, '[]', '[]', '[]', 0, 0, 0, 0, NULL, 0);
INSERT INTO grants VALUES (3, 'ece3f3705f0047f283e292f4dad11817', 'http://127.0.0.1:4318/v1/logs', 4, '["cff93268-6490-4306-8294-03fa4fa6ddc8",null]', '[2, 4]', '["default"]', 2113947806987, 1798587806987, 1798587806987, 0, 0, NULL);
INSERT INTO grants VALUES (4, '49ee697b9851468fa9356de8788a3ed6', 'http://127.0.0.1:4318/v1/logs', 7, NULL, '[0, 7]', '["default"]', 2113947807006, 1798587807006, 1798587807006, 0, 0, NULL);
INSERT INTO grants VALUES (5, '5aa28353aee44964bb6b2624fee16f02', 'http://127.0.0.1:4318/v1/logs', 6, '["0c6da31a-311f-41d5-8f7d-9961a45f8462",null]', '[1, 6]', '["default"]', 2113947807014, 1798587807014, 1798587807014, 0, 0, NULL);
INSERT INTO grants VALUES (6, '4738d525e6d54eed8db145d6fe97cc51', 'http://127.0.0.1:4318/v1/logs', 3, NULL, '[0, 3]', '["default"]', 2113947807038, 1798587807038, 1798587807038, 0, 0, NULL);
INSERT INTO grants VALUES (8, '838f9a28aba54cf78a75a920848ef72d', 'http://127.0.0.1:4318/v1/logs', 5, '["3bcf4f29-dae0-47a3-a62f-09403c0f08d8",null]', '[0, 5]', '["default"]', 2113947807048, 1798587807048, 1798587807048, 0, 0, NULL);
INSERT INTO imports VALUES ('6f5930bc5aef441085c302f108f9d385', '4f6b2a0992bae62a5054c0b642b5a9c1', 'c7e5a3cef152b1e4e1e5b028ffc104fa', '["hw0NulvrmNhF8XiEWyHjCTvYSsxyyIK/Lz5jXqzeEqw=","",[0,1,2,3],[],4,[]]');
INSERT INTO imports VALUES ('d8fb1e23ceb74fc481eb80e6adec64c7', 'a06793ab8e13906b21c5ac90480d1f93', '0d97cec66210d45a96c29755330d3cee', '["pOraUZ58tgtF8XiEWyHjCTvYSsxyyIK/Lz5jXqzeEqw=","",[0,1,2,3],[],4,[]]');
