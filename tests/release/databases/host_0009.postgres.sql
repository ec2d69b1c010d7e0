SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.consents (
    lifecycle_id text NOT NULL,
    max_share text,
    destination text,
    progress text,
    reasons text,
    shares_hidden boolean,
    shareable text,
    kept_home text,
    subject text
);
CREATE TABLE public.deliveries (
    lifecycle_id text NOT NULL,
    destination text NOT NULL,
    session_id text NOT NULL,
    format_version integer NOT NULL,
    parent_id text,
    seed_length bigint,
    attempted text NOT NULL,
    accepted text NOT NULL,
    lapsed text NOT NULL,
    sent bigint NOT NULL,
    withheld bigint NOT NULL,
    rejected bigint NOT NULL,
    not_before bigint NOT NULL,
    lease_owner text,
    lease_until bigint NOT NULL,
    stubbed text DEFAULT '[]'::text NOT NULL,
    doubted text DEFAULT '[]'::text NOT NULL
);
CREATE TABLE public.events (
    lifecycle_id text NOT NULL,
    seq bigint NOT NULL,
    type text NOT NULL,
    "time" bigint NOT NULL,
    size integer NOT NULL,
    message_id text,
    rateable boolean NOT NULL,
    replaces_first bigint,
    replaces_last bigint,
    item_key text,
    rater text,
    share text,
    shares text,
    facts text,
    is_borrowed boolean,
    data text NOT NULL
);
CREATE TABLE public.feedback_items (
    "position" bigint NOT NULL,
    lifecycle_id text NOT NULL,
    item_key text NOT NULL,
    event_seq bigint,
    item text NOT NULL,
    rater text
);
CREATE SEQUENCE public.feedback_items_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.feedback_items_position_seq OWNED BY public.feedback_items."position";
CREATE TABLE public.grants (
    id bigint NOT NULL,
    lifecycle_id text NOT NULL,
    destination text NOT NULL,
    event_seq bigint NOT NULL,
    item_key text,
    ranges text NOT NULL,
    rules text NOT NULL,
    expires_at bigint,
    scheduled_at bigint NOT NULL,
    due_at bigint NOT NULL,
    attempts integer NOT NULL,
    parked boolean NOT NULL,
    reason text,
    lost text DEFAULT '[]'::text NOT NULL,
    loss text,
    cause text
);
CREATE SEQUENCE public.grants_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.grants_id_seq OWNED BY public.grants.id;
CREATE TABLE public.held_texts (
    lifecycle_id text NOT NULL,
    seq bigint NOT NULL,
    data text NOT NULL
);
CREATE TABLE public.id_forms (
    lifecycle_id text NOT NULL,
    destination text NOT NULL,
    digest text NOT NULL,
    is_hashed boolean NOT NULL
);
CREATE TABLE public.imports (
    lifecycle_id text NOT NULL,
    source text NOT NULL,
    digest text NOT NULL,
    state text NOT NULL
);
CREATE TABLE public.marks (
    lifecycle_id text NOT NULL,
    kind text NOT NULL,
    digest text NOT NULL,
    missed text NOT NULL
);
CREATE TABLE public.outline (
    lifecycle_id text NOT NULL,
    seq bigint NOT NULL,
    kind text NOT NULL,
    digests text NOT NULL,
    turn bigint,
    place text,
    replaces_first bigint,
    replaces_last bigint,
    retells text,
    hidden_at bigint,
    fate text,
    fingerprint text
);
CREATE TABLE public.own_ids (
    lifecycle_id text NOT NULL,
    own_id text NOT NULL,
    seq bigint NOT NULL
);
CREATE TABLE public.pending_scrubs (
    id bigint NOT NULL
);
CREATE SEQUENCE public.pending_scrubs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.pending_scrubs_id_seq OWNED BY public.pending_scrubs.id;
CREATE TABLE public.receipts (
    lifecycle_id text NOT NULL,
    seq bigint NOT NULL,
    destination text NOT NULL,
    kind text NOT NULL,
    message_id text,
    rater text,
    share text NOT NULL,
    sentence text NOT NULL,
    rules text NOT NULL,
    given_at bigint NOT NULL,
    state text NOT NULL,
    reason text,
    settled_at bigint,
    missing text,
    idempotency_key text,
    deleted_session text
);
CREATE TABLE public.recent_deletions (
    session text NOT NULL,
    deleted_at bigint NOT NULL
);
CREATE TABLE public.retired_lifecycles (
    lifecycle_id text NOT NULL
);
CREATE TABLE public.revoked (
    lifecycle_id text NOT NULL,
    digest text NOT NULL,
    shows_kinship boolean NOT NULL
);
CREATE TABLE public.sayso_meta (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.sessions (
    "position" bigint NOT NULL,
    lifecycle_id text NOT NULL,
    id text NOT NULL,
    format_version integer NOT NULL,
    created_at bigint NOT NULL,
    active_at bigint NOT NULL,
    cwd text,
    title text,
    parent_id text,
    ancestor text,
    seed_length bigint,
    next_seq bigint NOT NULL,
    metadata text,
    borrows boolean
);
CREATE SEQUENCE public.sessions_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sessions_position_seq OWNED BY public.sessions."position";
CREATE TABLE public.size_limits (
    destination text NOT NULL,
    max_bytes bigint NOT NULL,
    learned_at bigint NOT NULL
);
CREATE TABLE public.span_ties (
    lifecycle_id text NOT NULL,
    anchor bigint NOT NULL,
    first_seq bigint NOT NULL,
    last_seq bigint NOT NULL,
    trace_id text NOT NULL,
    about text NOT NULL
);
CREATE TABLE public.traces (
    person text NOT NULL,
    lifecycle_id text NOT NULL,
    role text NOT NULL,
    sealed text
);
CREATE TABLE public.turns (
    lifecycle_id text NOT NULL,
    turn bigint NOT NULL,
    seqs text NOT NULL,
    inserted text NOT NULL,
    hidden text NOT NULL
);
CREATE TABLE public.unoutlined (
    lifecycle_id text NOT NULL,
    share_from bigint NOT NULL
);
ALTER TABLE ONLY public.feedback_items ALTER COLUMN "position" SET DEFAULT nextval('public.feedback_items_position_seq'::regclass);
ALTER TABLE ONLY public.grants ALTER COLUMN id SET DEFAULT nextval('public.grants_id_seq'::regclass);
ALTER TABLE ONLY public.pending_scrubs ALTER COLUMN id SET DEFAULT nextval('public.pending_scrubs_id_seq'::regclass);
ALTER TABLE ONLY public.sessions ALTER COLUMN "position" SET DEFAULT nextval('public.sessions_position_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('host_0009');
INSERT INTO public.consents VALUES ('707ed3c291b24e778190ccf6e66785ea', NULL, NULL, '{"turn":1,"last_hider":null,"undecided":null,"window":"[]","is_window_home":false,"has_revoked":false,"has_omitted":false,"origin":"fd7f345da3e9c89bd442fe45","revoked_unseen_at":null}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.consents VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', NULL, NULL, '{"turn":0,"last_hider":null,"undecided":null,"window":"[]","is_window_home":false,"has_revoked":false,"has_omitted":false,"origin":null,"revoked_unseen_at":null}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.consents VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 'session', NULL, '{"turn":0,"last_hider":null,"undecided":null,"window":"[]","is_window_home":false,"has_revoked":true,"has_omitted":false,"origin":null,"revoked_unseen_at":null}', 'revoked', false, '[4,4611686018427387904]', '{"marked":{"revoked":"[0,3]"},"bookkeeping":"[]","revokedAt":4}', NULL);
INSERT INTO public.deliveries VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', 'http://127.0.0.1:4318/v1/logs', 'rated', 1, NULL, NULL, '[0,2]', '[0,2]', '[]', 3, 0, 0, 0, NULL, 0, '[]', '[]');
INSERT INTO public.deliveries VALUES ('5246576bd1c7445484f890fd26ed65f2', 'http://127.0.0.1:4318/v1/logs', 'deleted', 1, 'rated', 3, '[0,1,3,3]', '[0,1,3,3]', '[]', 3, 0, 0, 0, NULL, 0, '[]', '[]');
INSERT INTO public.deliveries VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 'http://127.0.0.1:4318/v1/logs', 'revoked', 1, 'rated', 3, '[0,1,3,4]', '[0,1,3,4]', '[]', 4, 0, 0, 0, NULL, 0, '[]', '[]');
INSERT INTO public.events VALUES ('707ed3c291b24e778190ccf6e66785ea', 0, 'system/message', 1798615348952, 125, 'm1', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"m1","role":"system","parts":[{"type":"text","content":"You are a travel assistant. Use your tools for the weather."}]}');
INSERT INTO public.events VALUES ('707ed3c291b24e778190ccf6e66785ea', 1, 'user/message', 1798615348952, 159, 'm2', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"m2","role":"user","parts":[{"type":"text","content":"I land in Portland, Maine tonight. Do I need an umbrella? You can reach me at dana@example.com."}]}');
INSERT INTO public.events VALUES ('707ed3c291b24e778190ccf6e66785ea', 2, 'assistant/message', 1798615348952, 160, 'm3', true, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"example-model"}', NULL, '{"id":"m3","role":"assistant","parts":[{"type":"tool_call","id":"call_1","name":"get_weather","arguments":{"city":"Portland, Oregon"}}],"model":"example-model"}');
INSERT INTO public.events VALUES ('707ed3c291b24e778190ccf6e66785ea', 3, 'tool/result', 1798615348952, 130, 'm4', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"m4","role":"tool","parts":[{"type":"tool_call_response","id":"call_1","response":"{\"sky\": \"clear\", \"celsius\": 21}"}]}');
INSERT INTO public.events VALUES ('707ed3c291b24e778190ccf6e66785ea', 4, 'assistant/message', 1798615348952, 158, 'm5', true, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"example-model"}', NULL, '{"id":"m5","role":"assistant","parts":[{"type":"text","content":"No umbrella needed: Portland, Oregon is clear tonight, at 21 °C."}],"model":"example-model"}');
INSERT INTO public.events VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', 0, 'user/message', 1798615348966, 128, '0904c3d8-e0f7-48ff-a348-a97aa55f7067', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"0904c3d8-e0f7-48ff-a348-a97aa55f7067","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}');
INSERT INTO public.events VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', 1, 'assistant/message', 1798615348971, 152, '8a3e4285-9f84-4660-a71f-546015dbd9e5', true, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"id":"8a3e4285-9f84-4660-a71f-546015dbd9e5","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}');
INSERT INTO public.events VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', 2, 'feedback/message-put', 1798615348981, 270, NULL, false, NULL, NULL, '["8a3e4285-9f84-4660-a71f-546015dbd9e5","ann"]', 'ann', 'session', '[0,2]', '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"sessionId":"rated","item":{"messageId":"8a3e4285-9f84-4660-a71f-546015dbd9e5","rating":"negative","note":"wrong","correction":"Rain.","rater":"ann","share":"session","version":"a4d566c1-52cf-4010-8366-0aebfda0044a","createdAt":1798615348979,"updatedAt":1798615348979}}');
INSERT INTO public.events VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 0, 'user/message', 1798615348966, 128, '0904c3d8-e0f7-48ff-a348-a97aa55f7067', false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"0904c3d8-e0f7-48ff-a348-a97aa55f7067","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}');
INSERT INTO public.events VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 1, 'assistant/message', 1798615348971, 152, '8a3e4285-9f84-4660-a71f-546015dbd9e5', true, NULL, NULL, NULL, NULL, NULL, NULL, '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"id":"8a3e4285-9f84-4660-a71f-546015dbd9e5","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}');
INSERT INTO public.events VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 2, 'feedback/message-put', 1798615348981, 270, NULL, false, NULL, NULL, NULL, 'ann', 'session', '[0,2]', '{"model":"some-model","app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"sessionId":"rated","item":{"messageId":"8a3e4285-9f84-4660-a71f-546015dbd9e5","rating":"negative","note":"wrong","correction":"Rain.","rater":"ann","share":"session","version":"a4d566c1-52cf-4010-8366-0aebfda0044a","createdAt":1798615348979,"updatedAt":1798615348979}}');
INSERT INTO public.events VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 3, 'feedback/record', 1798615349032, 15, NULL, false, NULL, NULL, NULL, '', 'session', '[0,1,3,3]', '{"app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"text":"slow"}');
INSERT INTO public.events VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 4, 'feedback/revoke', 1798615349144, 2, NULL, false, NULL, NULL, NULL, NULL, 'feedback', '[4,4]', NULL, NULL, '{}');
INSERT INTO public.events VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', 3, 'feedback/record', 1798615349245, 24, NULL, false, NULL, NULL, NULL, '', 'session', '[0,1,3,3]', '{"app":{"name":"sayso","version":"0.1.0"}}', NULL, '{"text":"still waiting"}');
INSERT INTO public.events VALUES ('5246576bd1c7445484f890fd26ed65f2', 4, 'feedback/revoke', 1798615349254, 2, NULL, false, NULL, NULL, NULL, NULL, 'feedback', '[4,4]', NULL, NULL, '{}');
INSERT INTO public.feedback_items VALUES (1, '3b12396ebb9442c0974f2d18ce6d97cd', '["8a3e4285-9f84-4660-a71f-546015dbd9e5","ann"]', 2, '{"messageId":"8a3e4285-9f84-4660-a71f-546015dbd9e5","rating":"negative","note":"wrong","correction":"Rain.","rater":"ann","share":"session","version":"a4d566c1-52cf-4010-8366-0aebfda0044a","createdAt":1798615348979,"updatedAt":1798615348979}', 'ann');
INSERT INTO public.feedback_items VALUES (2, '3b12396ebb9442c0974f2d18ce6d97cd', '["8a3e4285-9f84-4660-a71f-546015dbd9e5",null]', NULL, '{"messageId":"8a3e4285-9f84-4660-a71f-546015dbd9e5","rating":"positive","note":"just mine","share":"none","version":"2eda5752-65c0-4495-9a6b-53b0a347f071","createdAt":1798615348990,"updatedAt":1798615348990}', NULL);
INSERT INTO public.grants VALUES (5, '3b12396ebb9442c0974f2d18ce6d97cd', 'http://127.0.0.1:4318/v1/logs', 3, NULL, '[0,1,3,3]', '["default"]', 2113975349246, 1798615349246, 1798615349246, 0, false, NULL, '[]', NULL, NULL);
INSERT INTO public.grants VALUES (6, '5246576bd1c7445484f890fd26ed65f2', 'http://127.0.0.1:4318/v1/logs', 4, NULL, '[4,4]', '[]', NULL, 1798615349256, 1798615349256, 0, false, NULL, '[]', NULL, NULL);
INSERT INTO public.id_forms VALUES ('5246576bd1c7445484f890fd26ed65f2', 'http://127.0.0.1:4318/v1/logs', '736d4308ec11a6368c7028119475fa7e', false);
INSERT INTO public.imports VALUES ('707ed3c291b24e778190ccf6e66785ea', 'dd32f3757f2643f3ac3266d18951ab52', '0882abfb3e590d738f00021cf0834cff', '["6QYoUUIYtFNl8v5ZgtkpDwto2di3VIE8Ks3quTDfPnhKfReqIOnoZg==","",[0,1,2,3,4],[],5,[]]');
INSERT INTO public.outline VALUES ('707ed3c291b24e778190ccf6e66785ea', 0, 'context', '14c161b1c1c6d65c36a0117b', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.outline VALUES ('707ed3c291b24e778190ccf6e66785ea', 1, 'question', '1ec8ddb9844f24c062050fd5', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.outline VALUES ('707ed3c291b24e778190ccf6e66785ea', 2, 'answer', 'df0b21c671cf4d9231e0a8ce', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.outline VALUES ('707ed3c291b24e778190ccf6e66785ea', 3, 'result', '537c3aa855585c70434612d4', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.outline VALUES ('707ed3c291b24e778190ccf6e66785ea', 4, 'answer', 'd0fd076641a55aabc3b1254b', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.outline VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', 0, 'question', '9e9c685cff413699abb0f2de', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.outline VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', 1, 'answer', '78e7e5f690fe095d372104d1', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.outline VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 0, 'question', '9e9c685cff413699abb0f2de', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.outline VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 1, 'answer', '78e7e5f690fe095d372104d1', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.receipts VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', 2, 'http://127.0.0.1:4318/v1/logs', 'rating', '8a3e4285-9f84-4660-a71f-546015dbd9e5', 'ann', 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:37049.', '["default"]', 1798615348985, 'sent', NULL, 1798615349122, NULL, NULL, NULL);
INSERT INTO public.receipts VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 3, 'http://127.0.0.1:4318/v1/logs', 'remark', NULL, NULL, 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:37049.', '["default"]', 1798615349034, 'sent', NULL, 1798615349122, NULL, NULL, NULL);
INSERT INTO public.receipts VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 4, 'http://127.0.0.1:4318/v1/logs', 'revocation', NULL, NULL, 'feedback', 'A request to erase what was shared will be sent to 127.0.0.1:37049.', '[]', 1798615349147, 'sent', NULL, 1798615349193, NULL, NULL, NULL);
INSERT INTO public.receipts VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', 3, 'http://127.0.0.1:4318/v1/logs', 'remark', NULL, NULL, 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:37049.', '["default"]', 1798615349247, 'waiting', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.receipts VALUES ('5246576bd1c7445484f890fd26ed65f2', 3, 'http://127.0.0.1:4318/v1/logs', 'remark', NULL, NULL, 'session', 'This feedback and the whole conversation so far will be sent to 127.0.0.1:37049.', '["default"]', 1798615349040, 'sent', NULL, 1798615349122, NULL, NULL, '736d4308ec11a6368c7028119475fa7e');
INSERT INTO public.receipts VALUES ('5246576bd1c7445484f890fd26ed65f2', 4, 'http://127.0.0.1:4318/v1/logs', 'revocation', NULL, NULL, 'feedback', 'A request to erase what was shared will be sent to 127.0.0.1:37049.', '[]', 1798615349256, 'waiting', NULL, NULL, NULL, NULL, '736d4308ec11a6368c7028119475fa7e');
INSERT INTO public.revoked VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', '9e9c685cff413699abb0f2de', true);
INSERT INTO public.revoked VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', '78e7e5f690fe095d372104d1', true);
INSERT INTO public.revoked VALUES ('5246576bd1c7445484f890fd26ed65f2', '9e9c685cff413699abb0f2de', true);
INSERT INTO public.revoked VALUES ('5246576bd1c7445484f890fd26ed65f2', '78e7e5f690fe095d372104d1', true);
INSERT INTO public.sayso_meta VALUES ('kind', 'host');
INSERT INTO public.sayso_meta VALUES ('id', '6dd211ae-2acc-4053-8e90-179d22d1ee18');
INSERT INTO public.sayso_meta VALUES ('secret', 'a4d2f60728f4817537427d6be647cea26e47aa8971e53a7316fa5278c82adc19');
INSERT INTO public.sessions VALUES (1, '707ed3c291b24e778190ccf6e66785ea', 'weather', 1, 1798615348948, 1798615348954, NULL, '"An umbrella for Portland"', NULL, NULL, NULL, 5, NULL, false);
INSERT INTO public.sessions VALUES (3, '18f15e6125a64b2dbe6a1892dd1f8b9b', 'revoked', 1, 1798615348992, 1798615349145, '"/srv/shop"', NULL, 'rated', '3b12396ebb9442c0974f2d18ce6d97cd', 3, 5, NULL, false);
INSERT INTO public.sessions VALUES (2, '3b12396ebb9442c0974f2d18ce6d97cd', 'rated', 1, 1798615348964, 1798615349245, '"/srv/shop"', NULL, NULL, NULL, NULL, 4, NULL, false);
INSERT INTO public.traces VALUES ('73e3a7323ad5a7c8e3f857b77d2579bb', '5246576bd1c7445484f890fd26ed65f2', 'rater', 'a116cbdb8d11738d851261a92d5935552a78d72f6851f599688ae4e9f4c16a726e8b2fdead09f61db7907df95443d513e983218468c1303e8a32dbb5be4a5ee512a93a9681739f16d739246161af574136f3c084c27ea905e182d27cd6eb6340');
INSERT INTO public.turns VALUES ('707ed3c291b24e778190ccf6e66785ea', 1, '[1,4]', '[]', '[]');
INSERT INTO public.turns VALUES ('3b12396ebb9442c0974f2d18ce6d97cd', 0, '[0,1]', '[]', '[]');
INSERT INTO public.turns VALUES ('18f15e6125a64b2dbe6a1892dd1f8b9b', 0, '[0,1]', '[]', '[]');
SELECT pg_catalog.setval('public.feedback_items_position_seq', 2, true);
SELECT pg_catalog.setval('public.grants_id_seq', 6, true);
SELECT pg_catalog.setval('public.pending_scrubs_id_seq', 1, false);
SELECT pg_catalog.setval('public.sessions_position_seq', 4, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkey PRIMARY KEY (version_num);
ALTER TABLE ONLY public.consents
    ADD CONSTRAINT consents_pkey PRIMARY KEY (lifecycle_id);
ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (lifecycle_id, destination);
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (lifecycle_id, seq);
ALTER TABLE ONLY public.feedback_items
    ADD CONSTRAINT feedback_items_key UNIQUE (lifecycle_id, item_key);
ALTER TABLE ONLY public.feedback_items
    ADD CONSTRAINT feedback_items_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.held_texts
    ADD CONSTRAINT held_texts_pkey PRIMARY KEY (lifecycle_id, seq);
ALTER TABLE ONLY public.id_forms
    ADD CONSTRAINT id_forms_pkey PRIMARY KEY (lifecycle_id, destination, digest);
ALTER TABLE ONLY public.imports
    ADD CONSTRAINT imports_pkey PRIMARY KEY (lifecycle_id);
ALTER TABLE ONLY public.marks
    ADD CONSTRAINT marks_pkey PRIMARY KEY (lifecycle_id, kind, digest);
ALTER TABLE ONLY public.outline
    ADD CONSTRAINT outline_pkey PRIMARY KEY (lifecycle_id, seq);
ALTER TABLE ONLY public.own_ids
    ADD CONSTRAINT own_ids_pkey PRIMARY KEY (lifecycle_id, own_id, seq);
ALTER TABLE ONLY public.pending_scrubs
    ADD CONSTRAINT pending_scrubs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (lifecycle_id, seq, destination);
ALTER TABLE ONLY public.recent_deletions
    ADD CONSTRAINT recent_deletions_pkey PRIMARY KEY (session);
ALTER TABLE ONLY public.retired_lifecycles
    ADD CONSTRAINT retired_lifecycles_pkey PRIMARY KEY (lifecycle_id);
ALTER TABLE ONLY public.revoked
    ADD CONSTRAINT revoked_pkey PRIMARY KEY (lifecycle_id, digest);
ALTER TABLE ONLY public.sayso_meta
    ADD CONSTRAINT sayso_meta_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_id UNIQUE (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_lifecycle UNIQUE (lifecycle_id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.size_limits
    ADD CONSTRAINT size_limits_pkey PRIMARY KEY (destination);
ALTER TABLE ONLY public.span_ties
    ADD CONSTRAINT span_ties_pkey PRIMARY KEY (lifecycle_id, anchor, first_seq);
ALTER TABLE ONLY public.traces
    ADD CONSTRAINT traces_pkey PRIMARY KEY (person, lifecycle_id, role);
ALTER TABLE ONLY public.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (lifecycle_id, turn);
ALTER TABLE ONLY public.unoutlined
    ADD CONSTRAINT unoutlined_pkey PRIMARY KEY (lifecycle_id);
CREATE INDEX consents_subject ON public.consents USING btree (subject) WHERE (subject IS NOT NULL);
CREATE INDEX events_item ON public.events USING btree (lifecycle_id, item_key, seq) WHERE (item_key IS NOT NULL);
CREATE UNIQUE INDEX events_message ON public.events USING btree (lifecycle_id, message_id) WHERE (message_id IS NOT NULL);
CREATE INDEX events_person ON public.events USING btree (rater) WHERE (rater <> ''::text);
CREATE INDEX events_rater ON public.events USING btree (lifecycle_id, rater, seq) WHERE (rater IS NOT NULL);
CREATE INDEX events_tools ON public.events USING btree (lifecycle_id, seq) WHERE (type = 'tools/offered'::text);
CREATE INDEX feedback_items_person ON public.feedback_items USING btree (rater) WHERE ((rater <> ''::text) AND (event_seq IS NULL));
CREATE INDEX grants_due ON public.grants USING btree (destination, due_at);
CREATE INDEX grants_session ON public.grants USING btree (lifecycle_id, destination);
CREATE INDEX imports_digest ON public.imports USING btree (digest);
CREATE INDEX imports_source ON public.imports USING btree (source);
CREATE INDEX outline_copies ON public.outline USING btree (lifecycle_id, fingerprint) WHERE (fingerprint IS NOT NULL);
CREATE INDEX outline_shown ON public.outline USING btree (lifecycle_id, hidden_at, seq);
CREATE INDEX own_ids_seq ON public.own_ids USING btree (lifecycle_id, seq);
CREATE INDEX receipts_deleted ON public.receipts USING btree (deleted_session) WHERE (deleted_session IS NOT NULL);
CREATE INDEX receipts_idempotency ON public.receipts USING btree (lifecycle_id, idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX receipts_incomplete ON public.receipts USING btree (lifecycle_id) WHERE (missing IS NOT NULL);
CREATE INDEX recent_deletions_time ON public.recent_deletions USING btree (deleted_at);
CREATE INDEX revoked_digest ON public.revoked USING btree (digest);
CREATE INDEX sessions_ancestor ON public.sessions USING btree (ancestor) WHERE (ancestor IS NOT NULL);
CREATE INDEX traces_session ON public.traces USING btree (lifecycle_id);
