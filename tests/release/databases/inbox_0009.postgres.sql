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
CREATE TABLE public.better_answers (
    "position" bigint NOT NULL,
    feedback_id text NOT NULL,
    text text NOT NULL,
    author text,
    "time" bigint
);
CREATE SEQUENCE public.better_answers_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.better_answers_position_seq OWNED BY public.better_answers."position";
CREATE TABLE public.changes (
    "position" bigint NOT NULL,
    kind text NOT NULL,
    session bigint,
    feedback_id text,
    context_only boolean NOT NULL,
    lifecycle_id text,
    "time" bigint NOT NULL,
    stamp bigint NOT NULL
);
CREATE SEQUENCE public.changes_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.changes_position_seq OWNED BY public.changes."position";
CREATE TABLE public.comments (
    "position" bigint NOT NULL,
    feedback_id text NOT NULL,
    text text NOT NULL,
    author text,
    "time" bigint,
    idempotency_key text
);
CREATE SEQUENCE public.comments_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.comments_position_seq OWNED BY public.comments."position";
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
    note text,
    correction text,
    prompt text,
    own_id text,
    stated_model text,
    usage text,
    metadata text,
    assignee text DEFAULT ''::text NOT NULL,
    reviewed boolean DEFAULT false NOT NULL,
    changed_since_state boolean
);
CREATE TABLE public.forward_items (
    target text NOT NULL,
    lifecycle_id text NOT NULL,
    id text NOT NULL,
    kind text NOT NULL,
    key text NOT NULL,
    version text NOT NULL,
    trace_id text,
    state text NOT NULL,
    sent_at bigint DEFAULT '0'::bigint NOT NULL,
    due bigint
);
CREATE TABLE public.forward_sessions (
    target text NOT NULL,
    lifecycle_id text NOT NULL,
    since bigint,
    due bigint,
    urgent boolean DEFAULT false NOT NULL,
    sweep boolean NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    error text,
    covered text DEFAULT '{}'::text NOT NULL
);
CREATE TABLE public.forward_targets (
    id text NOT NULL,
    name text NOT NULL,
    variables text NOT NULL,
    kind text NOT NULL,
    url text NOT NULL,
    has_secret_url boolean NOT NULL,
    project text,
    added_at bigint NOT NULL,
    cursor text NOT NULL,
    holder text,
    held_until bigint,
    paused_until bigint,
    error text,
    error_at bigint,
    unconfirmed bigint DEFAULT '0'::bigint NOT NULL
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
CREATE TABLE public.label_values (
    feedback_id text NOT NULL,
    label text NOT NULL,
    "time" bigint NOT NULL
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
CREATE TABLE public.reviewers (
    id text NOT NULL,
    name text NOT NULL,
    folded_name text NOT NULL,
    role text NOT NULL,
    digest text NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.reviews (
    feedback_id text NOT NULL,
    session bigint NOT NULL,
    first_seq bigint NOT NULL,
    work text NOT NULL
);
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
CREATE TABLE public.span_keys (
    session bigint NOT NULL,
    seq bigint NOT NULL,
    key bigint NOT NULL
);
CREATE TABLE public.unheeded_erasures (
    session bigint NOT NULL,
    seq bigint NOT NULL
);
ALTER TABLE ONLY public.better_answers ALTER COLUMN "position" SET DEFAULT nextval('public.better_answers_position_seq'::regclass);
ALTER TABLE ONLY public.changes ALTER COLUMN "position" SET DEFAULT nextval('public.changes_position_seq'::regclass);
ALTER TABLE ONLY public.comments ALTER COLUMN "position" SET DEFAULT nextval('public.comments_position_seq'::regclass);
ALTER TABLE ONLY public.erasures ALTER COLUMN "position" SET DEFAULT nextval('public.erasures_position_seq'::regclass);
ALTER TABLE ONLY public.pending_scrubs ALTER COLUMN id SET DEFAULT nextval('public.pending_scrubs_id_seq'::regclass);
ALTER TABLE ONLY public.search_backlog ALTER COLUMN "position" SET DEFAULT nextval('public.search_backlog_position_seq'::regclass);
ALTER TABLE ONLY public.search_words ALTER COLUMN "position" SET DEFAULT nextval('public.search_words_position_seq'::regclass);
ALTER TABLE ONLY public.sessions ALTER COLUMN "position" SET DEFAULT nextval('public.sessions_position_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('inbox_0009');
INSERT INTO public.better_answers VALUES (1, 'a50fbeaff398cdf9f17367e2ecc8ff55', '"Take one."', 'Priya', 1798615349234);
INSERT INTO public.changes VALUES (1, 'arrived', 1, '2b208c860280e5e522a752a2afa8eee9', false, NULL, 1798615349119, 114550897777959);
INSERT INTO public.changes VALUES (2, 'arrived', 2, 'a50fbeaff398cdf9f17367e2ecc8ff55', false, NULL, 1798615349119, 114550897777959);
INSERT INTO public.changes VALUES (3, 'arrived', 3, 'c427ed58370a8ceb0b7d63bdb679f6c4', false, NULL, 1798615349119, 114550897777959);
INSERT INTO public.changes VALUES (4, 'erased', 1, '2b208c860280e5e522a752a2afa8eee9', false, NULL, 1798615349187, 102020141346064);
INSERT INTO public.changes VALUES (5, 'erased', 1, NULL, false, NULL, 1798615349187, 102020141346064);
INSERT INTO public.changes VALUES (6, 'reviewed', 2, 'a50fbeaff398cdf9f17367e2ecc8ff55', false, NULL, 1798615349225, 76806305743343);
INSERT INTO public.changes VALUES (7, 'reviewed', 2, 'a50fbeaff398cdf9f17367e2ecc8ff55', false, NULL, 1798615349240, 114011086529192);
INSERT INTO public.comments VALUES (1, 'a50fbeaff398cdf9f17367e2ecc8ff55', '"fixed"', NULL, 1798615349223, NULL);
INSERT INTO public.erased_events VALUES (1, 0, 1798615348966, 83618847, false);
INSERT INTO public.erased_events VALUES (1, 1, 1798615348971, 794733900, false);
INSERT INTO public.erased_events VALUES (1, 3, 1798615349032, NULL, false);
INSERT INTO public.erasures VALUES (1, 'd580367961297d213c998188', '{"id":"d580367961297d213c998188","kind":"revoked","time":1798615349171,"lifecycle":"18f15e6125a64b2dbe6a1892dd1f8b9b","session":3951049785,"seqs":"[0,4]","columns":{"erased_below":4,"revoked_at":4,"revocation_time":1798615349144,"revocation_received_at":1798615349171,"lost_through":0,"restored":false,"erased":"[]","erased_asides":"[]","contested":"[]"}}', NULL);
INSERT INTO public.events VALUES (2, 0, 'user/message', 1798615348966, 124, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"0904c3d8-e0f7-48ff-a348-a97aa55f7067","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}', NULL, 83618847);
INSERT INTO public.events VALUES (2, 1, 'assistant/message', 1798615348971, 148, '8a3e4285-9f84-4660-a71f-546015dbd9e5', 'some-model', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"8a3e4285-9f84-4660-a71f-546015dbd9e5","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}', NULL, 794733900);
INSERT INTO public.events VALUES (2, 2, 'feedback/message-put', 1798615348981, 263, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"sessionId":"rated","item":{"messageId":"8a3e4285-9f84-4660-a71f-546015dbd9e5","rating":"negative","rater":"73e3a7323ad5a7c8e3f857b77d2579bb","share":"session","version":"a4d566c1-52cf-4010-8366-0aebfda0044a","createdAt":1798615348979,"updatedAt":1798615348979}}', NULL, 794733900);
INSERT INTO public.events VALUES (3, 0, 'user/message', 1798615348966, 124, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"0904c3d8-e0f7-48ff-a348-a97aa55f7067","role":"user","parts":[{"type":"text","content":"question about 天气 umbrella"}]}', NULL, 83618847);
INSERT INTO public.events VALUES (3, 1, 'assistant/message', 1798615348971, 148, '8a3e4285-9f84-4660-a71f-546015dbd9e5', 'some-model', NULL, NULL, NULL, NULL, NULL, NULL, '{"id":"8a3e4285-9f84-4660-a71f-546015dbd9e5","role":"assistant","parts":[{"type":"text","content":"answer about 天气 umbrella"}],"model":"some-model"}', NULL, 794733900);
INSERT INTO public.events VALUES (3, 3, 'feedback/record', 1798615349038, 15, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"text":"slow"}', NULL, NULL);
INSERT INTO public.events VALUES (1, 4, 'feedback/revoke', 1798615349144, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, NULL);
INSERT INTO public.feedback VALUES ('c427ed58370a8ceb0b7d63bdb679f6c4', 3, 3, 1798615349038, 'remark', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'sayso', '0.1.0', 'open', '[0,1,3,3]', '"slow"', NULL, NULL, NULL, NULL, NULL, NULL, '', false, NULL);
INSERT INTO public.feedback VALUES ('a50fbeaff398cdf9f17367e2ecc8ff55', 2, 2, 1798615348981, 'rating', '8a3e4285-9f84-4660-a71f-546015dbd9e5', 1, 'negative', NULL, '73e3a7323ad5a7c8e3f857b77d2579bb', 'session', 'some-model', 'sayso', '0.1.0', 'resolved', '[0,2]', '"wrong"', '"Rain."', NULL, NULL, 'some-model', NULL, NULL, 'Priya', true, NULL);
INSERT INTO public.forward_sessions VALUES ('04d7ca5cffb6ff4d2ac85f798b83eaf5', '5246576bd1c7445484f890fd26ed65f2', 1798615349486, 3, false, false, 0, NULL, '{}');
INSERT INTO public.forward_sessions VALUES ('04d7ca5cffb6ff4d2ac85f798b83eaf5', '3b12396ebb9442c0974f2d18ce6d97cd', 1798615349486, 2, false, false, 0, NULL, '{}');
INSERT INTO public.forward_sessions VALUES ('04d7ca5cffb6ff4d2ac85f798b83eaf5', '18f15e6125a64b2dbe6a1892dd1f8b9b', 1798615349486, 1, false, true, 0, NULL, '{}');
INSERT INTO public.forward_targets VALUES ('04d7ca5cffb6ff4d2ac85f798b83eaf5', 'phoenix', 'SAYSO_FORWARD_PHOENIX', 'phoenix', 'http://127.0.0.1:6006', false, 'sayso', 1798615349481, '7-67b1465022a8', NULL, NULL, NULL, NULL, NULL, 0);
INSERT INTO public.ingest_keys VALUES ('d590a027f83b47106631966dca36f79c90962ca6acae6d5fba0c54bd161f9f22', 'shop', 600, 1798615349226, NULL, 0, false);
INSERT INTO public.label_values VALUES ('a50fbeaff398cdf9f17367e2ecc8ff55', 'weather', 1798615348981);
INSERT INTO public.reviewers VALUES ('dcd37d7c87c9511750273ed06e5cfdd3', 'Priya', 'priya', 'admin', 'f47d044cbbccd705a1110531175a5ce1734eebfc5101d19c540a1bbd9ea6b245', 1798615349228);
INSERT INTO public.reviews VALUES ('a50fbeaff398cdf9f17367e2ecc8ff55', 2, 2, '{"state":["resolved",null,1798615349221],"state_seq":2,"assignee":["Priya","Priya",1798615349234],"labels":[["weather","Priya",1798615349234]],"better_answer":["Take one.","Priya",1798615349234],"better_answers":1,"comment":"fixed","comments":1}');
INSERT INTO public.sayso_meta VALUES ('kind', 'inbox');
INSERT INTO public.sayso_meta VALUES ('id', '2cc240f1-8399-4cb4-a3fe-40c7300b84e0');
INSERT INTO public.sayso_meta VALUES ('secret', '04945b216c645374509a3863f080737ec832bf66391a9af2c1d82647be927b60');
INSERT INTO public.sayso_meta VALUES ('erasures', '/srv/e.jsonl');
INSERT INTO public.search_backlog VALUES (2, 2, NULL, 256, ' umbrella 天气 question 天 气 answer about ');
INSERT INTO public.search_backlog VALUES (3, 3, NULL, 256, ' umbrella 天气 question 天 气 answer about ');
INSERT INTO public.search_backlog VALUES (5, 2, 'a50fbeaff398cdf9f17367e2ecc8ff55', 256, ' wrong rain ');
INSERT INTO public.search_backlog VALUES (6, 3, 'c427ed58370a8ceb0b7d63bdb679f6c4', 256, ' slow ');
INSERT INTO public.sessions VALUES (2, '3b12396ebb9442c0974f2d18ce6d97cd', 'rated', 1, NULL, NULL, 'sayso', '0.1.0', '"/srv/shop"', 2, '[0,2]', '[]', '[0,2]', 0, NULL, 1798615349117, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (3, '5246576bd1c7445484f890fd26ed65f2', 'deleted', 1, 'rated', 3, 'sayso', '0.1.0', '"/srv/shop"', 3, '[0,1,3,3]', '[]', '[0,1,3,3]', 0, NULL, 1798615349117, '[]', '[]', '[]', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.sessions VALUES (1, '18f15e6125a64b2dbe6a1892dd1f8b9b', 'revoked', 1, 'rated', 3, 'sayso', '0.1.0', NULL, NULL, '[4,4]', '[]', '[]', 4, 4, 1798615349186, '[]', '[]', '[]', 1798615349144, 1798615349171, 0, false, NULL);
SELECT pg_catalog.setval('public.better_answers_position_seq', 1, true);
SELECT pg_catalog.setval('public.changes_position_seq', 7, true);
SELECT pg_catalog.setval('public.comments_position_seq', 1, true);
SELECT pg_catalog.setval('public.erasures_position_seq', 1, true);
SELECT pg_catalog.setval('public.pending_scrubs_id_seq', 1, false);
SELECT pg_catalog.setval('public.search_backlog_position_seq', 6, true);
SELECT pg_catalog.setval('public.search_words_position_seq', 1, false);
SELECT pg_catalog.setval('public.sessions_position_seq', 4, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkey PRIMARY KEY (version_num);
ALTER TABLE ONLY public.better_answers
    ADD CONSTRAINT better_answers_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.comments
    ADD CONSTRAINT comments_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.erasures
    ADD CONSTRAINT erasures_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (session, seq);
ALTER TABLE ONLY public.feedback
    ADD CONSTRAINT feedback_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.forward_items
    ADD CONSTRAINT forward_items_pkey PRIMARY KEY (target, lifecycle_id, id);
ALTER TABLE ONLY public.forward_sessions
    ADD CONSTRAINT forward_sessions_pkey PRIMARY KEY (target, lifecycle_id);
ALTER TABLE ONLY public.forward_targets
    ADD CONSTRAINT forward_targets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.ingest_keys
    ADD CONSTRAINT ingest_keys_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.label_values
    ADD CONSTRAINT label_values_pkey PRIMARY KEY (feedback_id, label);
ALTER TABLE ONLY public.metadata_values
    ADD CONSTRAINT metadata_values_pkey PRIMARY KEY (feedback_id, key);
ALTER TABLE ONLY public.pending_scrubs
    ADD CONSTRAINT pending_scrubs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reviewers
    ADD CONSTRAINT reviewers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reviews
    ADD CONSTRAINT reviews_pkey PRIMARY KEY (feedback_id);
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
ALTER TABLE ONLY public.span_keys
    ADD CONSTRAINT span_keys_pkey PRIMARY KEY (session, seq, key);
ALTER TABLE ONLY public.unheeded_erasures
    ADD CONSTRAINT unheeded_erasures_pkey PRIMARY KEY (session, seq);
CREATE INDEX better_answers_feedback ON public.better_answers USING btree (feedback_id);
CREATE INDEX comments_feedback ON public.comments USING btree (feedback_id);
CREATE INDEX erased_events_seq ON public.erased_events USING btree (session, seq);
CREATE UNIQUE INDEX erasures_id ON public.erasures USING btree (id);
CREATE INDEX erasures_waiting ON public.erasures USING btree (waits_for) WHERE (waits_for IS NOT NULL);
CREATE INDEX events_answer ON public.events USING btree (session, answer_id, seq) WHERE (answer_id IS NOT NULL);
CREATE INDEX events_placed ON public.events USING btree (session, seq) WHERE (COALESCE(replaces_first, before_seq) IS NOT NULL);
CREATE INDEX feedback_app ON public.feedback USING btree (app, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_app_version ON public.feedback USING btree (app_version, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_assignee ON public.feedback USING btree (assignee, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_category ON public.feedback USING btree (category, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_changed_since_state ON public.feedback USING btree (changed_since_state, "time", id) WHERE (changed_since_state IS NOT NULL);
CREATE INDEX feedback_model ON public.feedback USING btree (model, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_newest ON public.feedback USING btree ("time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_own_id ON public.feedback USING btree (own_id, "time", id) WHERE (own_id IS NOT NULL);
CREATE INDEX feedback_rater ON public.feedback USING btree (rater, "time", id) WHERE (rater IS NOT NULL);
CREATE INDEX feedback_rating ON public.feedback USING btree (rating, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_reviewed ON public.feedback USING btree (reviewed, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX feedback_session ON public.feedback USING btree (session, message_id);
CREATE INDEX feedback_state ON public.feedback USING btree (state, "time", id) WHERE (kind IS NOT NULL);
CREATE INDEX forward_sessions_due ON public.forward_sessions USING btree (target, urgent, due) WHERE (due IS NOT NULL);
CREATE INDEX forward_sessions_since ON public.forward_sessions USING btree (target, since) WHERE (since IS NOT NULL);
CREATE UNIQUE INDEX forward_targets_name ON public.forward_targets USING btree (variables);
CREATE UNIQUE INDEX ingest_keys_name ON public.ingest_keys USING btree (name) WHERE (NOT revoked);
CREATE INDEX label_values_newest ON public.label_values USING btree (label, "time", feedback_id);
CREATE INDEX metadata_values_newest ON public.metadata_values USING btree (key, value, "time", feedback_id);
CREATE UNIQUE INDEX reviewers_digest ON public.reviewers USING btree (digest);
CREATE UNIQUE INDEX reviewers_name ON public.reviewers USING btree (folded_name);
CREATE INDEX reviews_session ON public.reviews USING btree (session);
CREATE INDEX search_backlog_feedback ON public.search_backlog USING btree (feedback_id) WHERE (feedback_id IS NOT NULL);
CREATE INDEX search_backlog_session ON public.search_backlog USING btree (session, size);
CREATE INDEX search_index ON public.search_words USING gin (array_to_tsvector(string_to_array(words, ' '::text))) WITH (gin_pending_list_limit='32768');
CREATE INDEX search_words_feedback ON public.search_words USING btree (feedback_id) WHERE (feedback_id IS NOT NULL);
CREATE INDEX search_words_session ON public.search_words USING btree (session);
CREATE INDEX sessions_id ON public.sessions USING btree (session_id);
CREATE INDEX span_keys_key ON public.span_keys USING btree (session, key, seq);
