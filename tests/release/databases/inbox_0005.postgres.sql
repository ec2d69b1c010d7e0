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
CREATE TABLE public.erased_events (
    session bigint NOT NULL,
    seq bigint NOT NULL,
    "time" bigint NOT NULL,
    id_hash bigint,
    was_stub boolean NOT NULL
);
CREATE TABLE public.erasures (
    "position" bigint NOT NULL,
    id text NOT NULL,
    entry text NOT NULL,
    waits_for text
);
CREATE SEQUENCE public.erasures_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.erasures_position_seq OWNED BY public.erasures."position";
CREATE TABLE public.events (
    session bigint NOT NULL,
    seq bigint NOT NULL,
    type text NOT NULL,
    "time" bigint NOT NULL,
    size integer NOT NULL,
    answer_id text,
    model text,
    replaces_first bigint,
    replaces_last bigint,
    replaces_places boolean,
    only_hides boolean,
    before_seq bigint,
    withheld text,
    data text NOT NULL,
    stated_time bigint,
    id_hash bigint
);
CREATE TABLE public.feedback (
    id text NOT NULL,
    session bigint NOT NULL,
    seq bigint NOT NULL,
    "time" bigint NOT NULL,
    kind text,
    message_id text,
    message_seq bigint,
    rating text,
    category text,
    rater text,
    share text,
    model text,
    app text,
    app_version text,
    state text NOT NULL,
    shares text NOT NULL,
    comment text,
    note text,
    correction text,
    prompt text,
    own_id text,
    stated_model text,
    usage text,
    metadata text
);
CREATE TABLE public.ingest_keys (
    digest text NOT NULL,
    name text NOT NULL,
    rate_limit integer NOT NULL,
    created_at bigint NOT NULL,
    used_at bigint,
    paid_until bigint NOT NULL,
    revoked boolean NOT NULL
);
CREATE TABLE public.metadata_values (
    feedback_id text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    "time" bigint NOT NULL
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
CREATE TABLE public.sayso_meta (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.search_backlog (
    "position" bigint NOT NULL,
    session bigint NOT NULL,
    feedback_id text,
    size integer NOT NULL,
    words text NOT NULL
);
ALTER TABLE ONLY public.search_backlog ALTER COLUMN words SET STORAGE EXTERNAL;
CREATE SEQUENCE public.search_backlog_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.search_backlog_position_seq OWNED BY public.search_backlog."position";
CREATE TABLE public.search_words (
    "position" bigint NOT NULL,
    session bigint NOT NULL,
    feedback_id text,
    words text NOT NULL
);
CREATE SEQUENCE public.search_words_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.search_words_position_seq OWNED BY public.search_words."position";
CREATE TABLE public.sessions (
    "position" bigint NOT NULL,
    lifecycle_id text NOT NULL,
    session_id text NOT NULL,
    format_version integer NOT NULL,
    parent_id text,
    seed_length bigint,
    app text,
    app_version text,
    cwd text,
    cwd_seq bigint,
    received text NOT NULL,
    stubs text NOT NULL,
    shared text,
    erased_below bigint NOT NULL,
    revoked_at bigint,
    received_at bigint NOT NULL,
    erased text DEFAULT '[]'::text NOT NULL,
    erased_asides text DEFAULT '[]'::text NOT NULL,
    contested text DEFAULT '[]'::text NOT NULL,
    revocation_time bigint,
    revocation_received_at bigint,
    lost_through bigint,
    restored boolean,
    erased_raters text
);
CREATE SEQUENCE public.sessions_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sessions_position_seq OWNED BY public.sessions."position";
CREATE TABLE public.unheeded_erasures (
    session bigint NOT NULL,
    seq bigint NOT NULL
);
ALTER TABLE ONLY public.erasures ALTER COLUMN "position" SET DEFAULT nextval('public.erasures_position_seq'::regclass);
ALTER TABLE ONLY public.pending_scrubs ALTER COLUMN id SET DEFAULT nextval('public.pending_scrubs_id_seq'::regclass);
ALTER TABLE ONLY public.search_backlog ALTER COLUMN "position" SET DEFAULT nextval('public.search_backlog_position_seq'::regclass);
ALTER TABLE ONLY public.search_words ALTER COLUMN "position" SET DEFAULT nextval('public.search_words_position_seq'::regclass);
ALTER TABLE ONLY public.sessions ALTER COLUMN "position" SET DEFAULT nextval('public.sessions_position_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('inbox_0005');
INSERT INTO public.erased_events VALUES (2, 0, 1798601488268, 4111726368, false);
INSERT INTO public.erased_events VALUES (2, 1, 1798601488271, 3290057307, false);
INSERT INTO public.erased_events VALUES (2, 3, 1798601488327, NULL, false);
INSERT INTO public.erasures VALUES (1, '50b7adaf76f0a00e643eb6ce', '{"id":"50b7adaf76f0a00e643eb6ce","kind":"revoked","time":1798601488461,"lifecycle":"8757d3fdaa7d4cc6b2e6e2c531f2b134","session":3951049785,"seqs":"[0,4]","columns":{"erased_below":4,"revoked_at":4,"revocation_time":1798601488433,"revocation_received_at":1798601488460,"lost_through":0,"restored":false,"erased":"[]","erased_asides":"[]","contested":"[]"}}', NULL);
INSERT INTO public.events VALUES (1, 0, 'user/message', 1798601488268, 124, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"98aef4c6-ea01-4ae5-a819-1f2f790e6138","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}', NULL, 4111726368);
INSERT INTO public.events VALUES (1, 1, 'assistant/message', 1798601488271, 148, 'bce2374e-2375-4a6c-a32f-4889d14fa5a2', 'some-model', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"bce2374e-2375-4a6c-a32f-4889d14fa5a2","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}', NULL, 3290057307);
INSERT INTO public.events VALUES (1, 3, 'feedback/record', 1798601488332, 15, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"text":"slow"}', NULL, NULL);
INSERT INTO public.events VALUES (3, 0, 'user/message', 1798601488268, 124, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"98aef4c6-ea01-4ae5-a819-1f2f790e6138","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}', NULL, 4111726368);
INSERT INTO public.events VALUES (3, 1, 'assistant/message', 1798601488271, 148, 'bce2374e-2375-4a6c-a32f-4889d14fa5a2', 'some-model', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"bce2374e-2375-4a6c-a32f-4889d14fa5a2","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}', NULL, 3290057307);
INSERT INTO public.events VALUES (3, 2, 'feedback/message-put', 1798601488281, 263, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"sessionId":"rated","item":{"messageId":"bce2374e-2375-4a6c-a32f-4889d14fa5a2","rating":"negative","rater":"593379770c67b3390b27057f6d56ed22","share":"session","version":"f354ffde-3388-4e60-bcda-9c57532a2968","createdAt":1798601488279,"updatedAt":1798601488279}}', NULL, 3290057307);
INSERT INTO public.events VALUES (2, 4, 'feedback/revoke', 1798601488433, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL);
INSERT INTO public.feedback VALUES ('5d0fda47175b10a8ed7f5d6a291ce0a3', 1, 3, 1798601488332, 'remark', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'sayso', '0.1.0', 'open', '[0,1,3,3]', NULL, '"slow"', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.feedback VALUES ('308c559bd75752787051bd13cb7599b6', 3, 2, 1798601488281, 'rating', 'bce2374e-2375-4a6c-a32f-4889d14fa5a2', 1, 'negative', NULL, '593379770c67b3390b27057f6d56ed22', 'session', 'some-model', 'sayso', '0.1.0', 'resolved', '[0,2]', '"fixed"', '"wrong"', '"Rain."', NULL, NULL, 'some-model', NULL, NULL);
INSERT INTO public.ingest_keys VALUES ('2512b4d416a1b791b1e9d5d580af2d891f6636733fe8d077c74eb80afa34eb15', 'shop', 600, 1798601488528, NULL, 0, false);
INSERT INTO public.sayso_meta VALUES ('kind', 'inbox');
INSERT INTO public.sayso_meta VALUES ('id', '1897ba92-5fdf-4c28-9b35-6f8ff3033603');
INSERT INTO public.sayso_meta VALUES ('secret', '8c57ec063f83f6dc8e9a975220a5340a6d402165fd35e66a5c0e1e205686e384');
INSERT INTO public.sayso_meta VALUES ('erasures', '/srv/e.jsonl');
INSERT INTO public.search_backlog VALUES (1, 1, NULL, 256, ' answer question 天气 about 气 天 umbrella ');
INSERT INTO public.search_backlog VALUES (3, 3, NULL, 256, ' answer question 天气 about 气 天 umbrella ');
INSERT INTO public.search_backlog VALUES (4, 1, '5d0fda47175b10a8ed7f5d6a291ce0a3', 256, ' slow ');
INSERT INTO public.search_backlog VALUES (6, 3, '308c559bd75752787051bd13cb7599b6', 256, ' wrong rain ');
INSERT INTO public.sessions VALUES (1, '267efe9a18f84b48adfd6350816215f7', 'deleted', 1, 'rated', 3, 'sayso', '0.1.0', '"/srv/shop"', 3, '[0,1,3,3]', '[]', '[0,1,3,3]', 0, NULL, 1798601488403, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (3, '977a38333c4649c1a8ad086d54f401d5', 'rated', 1, NULL, NULL, 'sayso', '0.1.0', '"/srv/shop"', 2, '[0,2]', '[]', '[0,2]', 0, NULL, 1798601488403, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (2, '8757d3fdaa7d4cc6b2e6e2c531f2b134', 'revoked', 1, 'rated', 3, 'sayso', '0.1.0', NULL, NULL, '[4,4]', '[]', '[]', 4, 4, 1798601488489, '[]', '[]', '[]', 1798601488433, 1798601488460, 0, false, NULL);
SELECT pg_catalog.setval('public.erasures_position_seq', 1, true);
SELECT pg_catalog.setval('public.pending_scrubs_id_seq', 1, false);
SELECT pg_catalog.setval('public.search_backlog_position_seq', 6, true);
SELECT pg_catalog.setval('public.search_words_position_seq', 1, false);
SELECT pg_catalog.setval('public.sessions_position_seq', 4, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkey PRIMARY KEY (version_num);
ALTER TABLE ONLY public.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (session, seq);
ALTER TABLE ONLY public.feedback
    ADD CONSTRAINT feedback_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ingest_keys
    ADD CONSTRAINT ingest_keys_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.metadata_values
    ADD CONSTRAINT metadata_values_pkey PRIMARY KEY (feedback_id, key);
ALTER TABLE ONLY public.pending_scrubs
    ADD CONSTRAINT pending_scrubs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sayso_meta
    ADD CONSTRAINT sayso_meta_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.search_backlog
    ADD CONSTRAINT search_backlog_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.search_words
    ADD CONSTRAINT search_words_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_identity UNIQUE (lifecycle_id, session_id, format_version);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.unheeded_erasures
    ADD CONSTRAINT unheeded_erasures_pkey PRIMARY KEY (session, seq);
CREATE INDEX erased_events_seq ON public.erased_events USING btree (session, seq);
CREATE UNIQUE INDEX erasures_id ON public.erasures USING btree (id);
CREATE INDEX erasures_waiting ON public.erasures USING btree (waits_for) WHERE (waits_for IS NOT NULL);
CREATE INDEX events_answer ON public.events USING btree (session, answer_id, seq) WHERE (answer_id IS NOT NULL);
CREATE INDEX events_placed ON public.events USING btree (session, seq) WHERE (COALESCE(replaces_first, before_seq) IS NOT NULL);
CREATE INDEX feedback_app ON public.feedback USING btree (app, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_app_version ON public.feedback USING btree (app_version, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_category ON public.feedback USING btree (category, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_model ON public.feedback USING btree (model, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_newest ON public.feedback USING btree ("time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_own_id ON public.feedback USING btree (own_id, "time", id) WHERE (own_id IS NOT NULL);
CREATE INDEX feedback_rating ON public.feedback USING btree (rating, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_session ON public.feedback USING btree (session, message_id);
CREATE INDEX feedback_state ON public.feedback USING btree (state, "time", id) WHERE (kind IS NOT NULL);
CREATE UNIQUE INDEX ingest_keys_name ON public.ingest_keys USING btree (name) WHERE (NOT revoked);
CREATE INDEX metadata_values_newest ON public.metadata_values USING btree (key, value, "time", feedback_id);
CREATE INDEX search_backlog_feedback ON public.search_backlog USING btree (feedback_id) WHERE (feedback_id IS NOT NULL);
CREATE INDEX search_backlog_session ON public.search_backlog USING btree (session, size);
CREATE INDEX search_index ON public.search_words USING gin (array_to_tsvector(string_to_array(words, ' '::text))) WITH (gin_pending_list_limit='32768');
CREATE INDEX search_words_feedback ON public.search_words USING btree (feedback_id) WHERE (feedback_id IS NOT NULL);
CREATE INDEX search_words_session ON public.search_words USING btree (session);
CREATE INDEX sessions_id ON public.sessions USING btree (session_id);
