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
    lease_until bigint NOT NULL
);
CREATE TABLE public.events (
    lifecycle_id text NOT NULL,
    seq bigint NOT NULL,
    type text NOT NULL,
    "time" bigint NOT NULL,
    size integer NOT NULL,
    turn_seq bigint,
    message_id text,
    rateable boolean NOT NULL,
    replaces_first bigint,
    replaces_last bigint,
    item_key text,
    shares text,
    data text NOT NULL
);
CREATE TABLE public.feedback_items (
    "position" bigint NOT NULL,
    lifecycle_id text NOT NULL,
    item_key text NOT NULL,
    event_seq bigint,
    item text NOT NULL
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
    reason text
);
CREATE SEQUENCE public.grants_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.grants_id_seq OWNED BY public.grants.id;
CREATE TABLE public.imports (
    lifecycle_id text NOT NULL,
    source text NOT NULL,
    digest text NOT NULL,
    state text NOT NULL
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
    turn_seq bigint,
    resumed_at bigint,
    share_from bigint NOT NULL
);
CREATE SEQUENCE public.sessions_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sessions_position_seq OWNED BY public.sessions."position";
ALTER TABLE ONLY public.feedback_items ALTER COLUMN "position" SET DEFAULT nextval('public.feedback_items_position_seq'::regclass);
ALTER TABLE ONLY public.grants ALTER COLUMN id SET DEFAULT nextval('public.grants_id_seq'::regclass);
ALTER TABLE ONLY public.sessions ALTER COLUMN "position" SET DEFAULT nextval('public.sessions_position_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('host_0001');
INSERT INTO public.deliveries VALUES ('d869066203874a59b5de3893f61b8d59', 'http://127.0.0.1:4318/v1/logs', 'revoked', 1, NULL, NULL, '[0, 5]', '[0, 5]', '[]', 6, 0, 0, 0, NULL, 0);
INSERT INTO public.deliveries VALUES ('fe2f77e0d0064d49985616745fd5311b', 'http://127.0.0.1:4318/v1/logs', 'unsent', 1, NULL, NULL, '[]', '[]', '[]', 0, 0, 0, 0, NULL, 0);
INSERT INTO public.deliveries VALUES ('904c8cfaafbf49cd9eeda6f722e813aa', 'http://127.0.0.1:4318/v1/logs', 'window', 1, NULL, NULL, '[]', '[]', '[]', 0, 0, 0, 0, NULL, 0);
INSERT INTO public.deliveries VALUES ('9e542fb651d34d9282ed4ef166cb6030', 'http://127.0.0.1:4318/v1/logs', 'prompt', 1, NULL, NULL, '[]', '[]', '[]', 0, 0, 0, 0, NULL, 0);
INSERT INTO public.deliveries VALUES ('6fb4c1f31e874880bbb09e7bae51da24', 'http://127.0.0.1:4318/v1/logs', 'raters', 1, NULL, NULL, '[]', '[]', '[]', 0, 0, 0, 0, NULL, 0);
INSERT INTO public.deliveries VALUES ('8557b638c6284708b803e856aee64c18', 'http://127.0.0.1:4318/v1/logs', 'withdrawn', 1, NULL, NULL, '[]', '[]', '[]', 0, 0, 0, 0, NULL, 0);
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 0, 'user/message', 1798587807202, 100, 0, '4496ee7d-aa26-42d3-bd74-fdd7763937d2', false, NULL, NULL, NULL, NULL, '{"id":"4496ee7d-aa26-42d3-bd74-fdd7763937d2","role":"user","parts":[{"type":"text","content":"q1"}]}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 1, 'assistant/message', 1798587807202, 105, 0, 'd584170b-e124-48e8-98ab-65689088e1e2', true, NULL, NULL, NULL, NULL, '{"id":"d584170b-e124-48e8-98ab-65689088e1e2","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 2, 'user/message', 1798587807202, 107, 2, '45b85c4a-17b1-4f50-87fc-fa1a4df42dcd', false, NULL, NULL, NULL, NULL, '{"id":"45b85c4a-17b1-4f50-87fc-fa1a4df42dcd","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 3, 'assistant/message', 1798587807202, 114, 2, 'afdb143b-ae5b-410e-94fd-be5c0d158ad9', true, NULL, NULL, NULL, NULL, '{"id":"afdb143b-ae5b-410e-94fd-be5c0d158ad9","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 4, 'feedback/record', 1798587807208, 15, 2, NULL, false, NULL, NULL, NULL, '[0, 4]', '{"text":"slow"}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 5, 'feedback/revoke', 1798587807275, 2, 2, NULL, false, NULL, NULL, NULL, '[5, 5]', '{}');
INSERT INTO public.events VALUES ('780025e1aae84a5f860ea86f9d28dd77', 0, 'user/message', 1798587807202, 100, 0, '4496ee7d-aa26-42d3-bd74-fdd7763937d2', false, NULL, NULL, NULL, NULL, '{"id":"4496ee7d-aa26-42d3-bd74-fdd7763937d2","role":"user","parts":[{"type":"text","content":"q1"}]}');
INSERT INTO public.events VALUES ('780025e1aae84a5f860ea86f9d28dd77', 1, 'assistant/message', 1798587807202, 105, 0, 'd584170b-e124-48e8-98ab-65689088e1e2', true, NULL, NULL, NULL, NULL, '{"id":"d584170b-e124-48e8-98ab-65689088e1e2","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 6, 'system/message', 1798587807341, 72, 0, '5637f516-e316-4402-9264-4823b9fe1caa', false, 1, 3, NULL, NULL, '{"id":"5637f516-e316-4402-9264-4823b9fe1caa","role":"system","parts":[]}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 7, 'assistant/message', 1798587807341, 112, 0, '700bc9ae-3fcd-4c04-9a02-eb77126bd202', true, NULL, NULL, NULL, NULL, '{"id":"700bc9ae-3fcd-4c04-9a02-eb77126bd202","role":"assistant","parts":[{"type":"text","content":"kept edit"}]}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 8, 'user/message', 1798587807341, 107, 8, 'f2da174f-e9c0-4801-87e0-302fd1e4d140', false, NULL, NULL, NULL, NULL, '{"id":"f2da174f-e9c0-4801-87e0-302fd1e4d140","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 9, 'assistant/message', 1798587807341, 114, 8, '0e759853-5ef3-4ee7-828f-a723975a30ab', true, NULL, NULL, NULL, NULL, '{"id":"0e759853-5ef3-4ee7-828f-a723975a30ab","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 10, 'user/message', 1798587807341, 104, 10, '9ef05d07-de00-4637-acb7-ca588d778155', false, NULL, NULL, NULL, NULL, '{"id":"9ef05d07-de00-4637-acb7-ca588d778155","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO public.events VALUES ('d869066203874a59b5de3893f61b8d59', 11, 'assistant/message', 1798587807341, 109, 10, '033a9dfa-c51e-45a0-b03d-931dd854db2f', true, NULL, NULL, NULL, NULL, '{"id":"033a9dfa-c51e-45a0-b03d-931dd854db2f","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 0, 'user/message', 1798587807202, 100, 0, '4496ee7d-aa26-42d3-bd74-fdd7763937d2', false, NULL, NULL, NULL, NULL, '{"id":"4496ee7d-aa26-42d3-bd74-fdd7763937d2","role":"user","parts":[{"type":"text","content":"q1"}]}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 1, 'assistant/message', 1798587807202, 105, 0, 'd584170b-e124-48e8-98ab-65689088e1e2', true, NULL, NULL, NULL, NULL, '{"id":"d584170b-e124-48e8-98ab-65689088e1e2","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 2, 'user/message', 1798587807202, 107, 2, '45b85c4a-17b1-4f50-87fc-fa1a4df42dcd', false, NULL, NULL, NULL, NULL, '{"id":"45b85c4a-17b1-4f50-87fc-fa1a4df42dcd","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 3, 'assistant/message', 1798587807202, 114, 2, 'afdb143b-ae5b-410e-94fd-be5c0d158ad9', true, NULL, NULL, NULL, NULL, '{"id":"afdb143b-ae5b-410e-94fd-be5c0d158ad9","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 4, 'feedback/record', 1798587807208, 15, 2, NULL, false, NULL, NULL, NULL, '[0, 4]', '{"text":"slow"}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 5, 'feedback/revoke', 1798587807275, 2, 2, NULL, false, NULL, NULL, NULL, '[5, 5]', '{}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 6, 'system/message', 1798587807341, 72, 0, '5637f516-e316-4402-9264-4823b9fe1caa', false, 1, 3, NULL, NULL, '{"id":"5637f516-e316-4402-9264-4823b9fe1caa","role":"system","parts":[]}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 7, 'assistant/message', 1798587807341, 112, 0, '700bc9ae-3fcd-4c04-9a02-eb77126bd202', true, NULL, NULL, NULL, NULL, '{"id":"700bc9ae-3fcd-4c04-9a02-eb77126bd202","role":"assistant","parts":[{"type":"text","content":"kept edit"}]}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 8, 'user/message', 1798587807341, 107, 8, 'f2da174f-e9c0-4801-87e0-302fd1e4d140', false, NULL, NULL, NULL, NULL, '{"id":"f2da174f-e9c0-4801-87e0-302fd1e4d140","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 9, 'assistant/message', 1798587807341, 114, 8, '0e759853-5ef3-4ee7-828f-a723975a30ab', true, NULL, NULL, NULL, NULL, '{"id":"0e759853-5ef3-4ee7-828f-a723975a30ab","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 10, 'user/message', 1798587807341, 104, 10, '9ef05d07-de00-4637-acb7-ca588d778155', false, NULL, NULL, NULL, NULL, '{"id":"9ef05d07-de00-4637-acb7-ca588d778155","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO public.events VALUES ('78bec9b15f2a4a029770dd883047d467', 11, 'assistant/message', 1798587807341, 109, 10, '033a9dfa-c51e-45a0-b03d-931dd854db2f', true, NULL, NULL, NULL, NULL, '{"id":"033a9dfa-c51e-45a0-b03d-931dd854db2f","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO public.events VALUES ('a1f0e139da9045c19814814270e313e2', 0, 'user/message', 1798587807354, 107, 0, '909d6d6b-ab3d-43d2-8873-3dbdb47ef669', false, NULL, NULL, NULL, NULL, '{"id":"909d6d6b-ab3d-43d2-8873-3dbdb47ef669","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO public.events VALUES ('a1f0e139da9045c19814814270e313e2', 1, 'assistant/message', 1798587807354, 114, 0, '7a223871-de54-441a-81ff-606b2e4a24d6', true, NULL, NULL, NULL, NULL, '{"id":"7a223871-de54-441a-81ff-606b2e4a24d6","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO public.events VALUES ('a1f0e139da9045c19814814270e313e2', 2, 'user/message', 1798587807354, 109, 2, '2e9e19c4-8e69-4757-98ac-9984db2a500e', false, NULL, NULL, NULL, NULL, '{"id":"2e9e19c4-8e69-4757-98ac-9984db2a500e","role":"user","parts":[{"type":"text","content":"asked again"}]}');
INSERT INTO public.events VALUES ('a1f0e139da9045c19814814270e313e2', 3, 'assistant/message', 1798587807354, 111, 2, 'a827ebfc-72b9-4c08-a977-e550d4a1ef73', true, NULL, NULL, NULL, NULL, '{"id":"a827ebfc-72b9-4c08-a977-e550d4a1ef73","role":"assistant","parts":[{"type":"text","content":"a SECRET"}]}');
INSERT INTO public.events VALUES ('a1f0e139da9045c19814814270e313e2', 4, 'system/message', 1798587807358, 72, 2, 'c674e7e7-4124-4a59-8699-291d5e9299f2', false, 0, 3, NULL, NULL, '{"id":"c674e7e7-4124-4a59-8699-291d5e9299f2","role":"system","parts":[]}');
INSERT INTO public.events VALUES ('a1f0e139da9045c19814814270e313e2', 5, 'user/message', 1798587807362, 104, 5, '63d98ef1-c843-425b-9827-ea3c41e75336', false, NULL, NULL, NULL, NULL, '{"id":"63d98ef1-c843-425b-9827-ea3c41e75336","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO public.events VALUES ('a1f0e139da9045c19814814270e313e2', 6, 'assistant/message', 1798587807362, 109, 5, 'fb2f944b-8ca6-42fc-bb82-aa2fd2b23748', true, NULL, NULL, NULL, NULL, '{"id":"fb2f944b-8ca6-42fc-bb82-aa2fd2b23748","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO public.events VALUES ('f75503c43ddf4ecf963fab6f71043754', 0, 'user/message', 1798587807373, 104, 0, '7d3c398e-e736-4e1c-bc85-98f7f2475efa', false, NULL, NULL, NULL, NULL, '{"id":"7d3c398e-e736-4e1c-bc85-98f7f2475efa","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO public.events VALUES ('f75503c43ddf4ecf963fab6f71043754', 1, 'assistant/message', 1798587807373, 111, 0, 'e322c173-6c8c-4f48-877f-5b91b165ee8c', true, NULL, NULL, NULL, NULL, '{"id":"e322c173-6c8c-4f48-877f-5b91b165ee8c","role":"assistant","parts":[{"type":"text","content":"kept try"}]}');
INSERT INTO public.events VALUES ('f75503c43ddf4ecf963fab6f71043754', 2, 'user/message', 1798587807373, 107, 2, 'a83adb8a-6c6b-4bf7-a120-a01959da03b6', false, NULL, NULL, NULL, NULL, '{"id":"a83adb8a-6c6b-4bf7-a120-a01959da03b6","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO public.events VALUES ('f75503c43ddf4ecf963fab6f71043754', 3, 'assistant/message', 1798587807373, 114, 2, '46e17397-5a62-4b4e-9dbb-ab3ead95c8b7', true, NULL, NULL, NULL, NULL, '{"id":"46e17397-5a62-4b4e-9dbb-ab3ead95c8b7","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO public.events VALUES ('f75503c43ddf4ecf963fab6f71043754', 4, 'system/message', 1798587807379, 72, 0, '5458e3ff-fd98-4d91-8460-355b241e5490', false, 1, 3, NULL, NULL, '{"id":"5458e3ff-fd98-4d91-8460-355b241e5490","role":"system","parts":[]}');
INSERT INTO public.events VALUES ('f75503c43ddf4ecf963fab6f71043754', 5, 'assistant/message', 1798587807380, 109, 0, 'af3d9fbe-e384-4902-9b94-26c56342c0ac', true, NULL, NULL, NULL, NULL, '{"id":"af3d9fbe-e384-4902-9b94-26c56342c0ac","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO public.events VALUES ('86f21f263e364c019dd0938e76045a1b', 0, 'user/message', 1798587807387, 107, 0, '281f7e97-a666-404c-a192-4e0c4c724fe1', false, NULL, NULL, NULL, NULL, '{"id":"281f7e97-a666-404c-a192-4e0c4c724fe1","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO public.events VALUES ('86f21f263e364c019dd0938e76045a1b', 1, 'assistant/message', 1798587807387, 114, 0, '5e5ba5ca-fec3-4ef8-bfa9-8fe7e2b8ca62', true, NULL, NULL, NULL, NULL, '{"id":"5e5ba5ca-fec3-4ef8-bfa9-8fe7e2b8ca62","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO public.events VALUES ('86f21f263e364c019dd0938e76045a1b', 2, 'user/message', 1798587807387, 104, 2, '30968591-4eb3-4db7-bf28-5c31536840a3', false, NULL, NULL, NULL, NULL, '{"id":"30968591-4eb3-4db7-bf28-5c31536840a3","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO public.events VALUES ('86f21f263e364c019dd0938e76045a1b', 3, 'assistant/message', 1798587807387, 109, 2, '972a4e1c-c031-463e-aa7f-73bfa05a0be5', true, NULL, NULL, NULL, NULL, '{"id":"972a4e1c-c031-463e-aa7f-73bfa05a0be5","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO public.events VALUES ('86f21f263e364c019dd0938e76045a1b', 4, 'system/message', 1798587807392, 72, 2, '92e88ce8-0251-40db-a5c4-bc323f11e295', false, 0, 1, NULL, NULL, '{"id":"92e88ce8-0251-40db-a5c4-bc323f11e295","role":"system","parts":[]}');
INSERT INTO public.events VALUES ('645f1ad309834d9ebc5506bee3e96257', 0, 'user/message', 1798587807399, 106, 0, '52b994bd-4edd-42db-95fb-8eed7d8373e2', false, NULL, NULL, NULL, NULL, '{"id":"52b994bd-4edd-42db-95fb-8eed7d8373e2","role":"user","parts":[{"type":"text","content":"kept old"}]}');
INSERT INTO public.events VALUES ('645f1ad309834d9ebc5506bee3e96257', 1, 'assistant/message', 1798587807399, 109, 0, '60516799-d749-48fe-b7e9-14818abb7939', true, NULL, NULL, NULL, NULL, '{"id":"60516799-d749-48fe-b7e9-14818abb7939","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO public.events VALUES ('645f1ad309834d9ebc5506bee3e96257', 2, 'user/message', 1798587807399, 99, 2, '2032971a-9e66-4657-9968-27ed085618f0', false, NULL, NULL, NULL, NULL, '{"id":"2032971a-9e66-4657-9968-27ed085618f0","role":"user","parts":[{"type":"text","content":"q"}]}');
INSERT INTO public.events VALUES ('645f1ad309834d9ebc5506bee3e96257', 3, 'assistant/message', 1798587807399, 104, 2, 'd81a2a5b-a602-491d-849e-fff56870b8d9', true, NULL, NULL, NULL, NULL, '{"id":"d81a2a5b-a602-491d-849e-fff56870b8d9","role":"assistant","parts":[{"type":"text","content":"a"}]}');
INSERT INTO public.events VALUES ('645f1ad309834d9ebc5506bee3e96257', 4, 'system/message', 1798587807403, 112, 2, '16e00e38-013b-4125-b143-6292c21e1236', false, 0, 1, NULL, NULL, '{"id":"16e00e38-013b-4125-b143-6292c21e1236","role":"system","parts":[{"type":"text","content":"kept summary"}]}');
INSERT INTO public.events VALUES ('8af5d251d39443df8eaa44e7825caf1b', 0, 'user/message', 1798587807414, 76, 0, 'm1', false, NULL, NULL, NULL, NULL, '{"id":"m1","role":"user","parts":[{"type":"text","content":"kept opening"}]}');
INSERT INTO public.events VALUES ('8af5d251d39443df8eaa44e7825caf1b', 1, 'assistant/message', 1798587807414, 71, 0, 'm2', true, NULL, NULL, NULL, NULL, '{"id":"m2","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO public.events VALUES ('8af5d251d39443df8eaa44e7825caf1b', 2, 'user/message', 1798587807414, 73, 2, 'm3', false, NULL, NULL, NULL, NULL, '{"id":"m3","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO public.events VALUES ('8af5d251d39443df8eaa44e7825caf1b', 3, 'assistant/message', 1798587807414, 80, 2, 'm4', true, NULL, NULL, NULL, NULL, '{"id":"m4","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO public.events VALUES ('fb91e6d2fc4a4d62b43b7a161d481ea2', 0, 'user/message', 1798587807425, 66, 0, 'm1', false, NULL, NULL, NULL, NULL, '{"id":"m1","role":"user","parts":[{"type":"text","content":"q1"}]}');
INSERT INTO public.events VALUES ('fb91e6d2fc4a4d62b43b7a161d481ea2', 1, 'assistant/message', 1798587807425, 71, 0, 'm2', true, NULL, NULL, NULL, NULL, '{"id":"m2","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO public.events VALUES ('fb91e6d2fc4a4d62b43b7a161d481ea2', 2, 'user/message', 1798587807425, 73, 2, 'm3', false, NULL, NULL, NULL, NULL, '{"id":"m3","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO public.events VALUES ('fb91e6d2fc4a4d62b43b7a161d481ea2', 3, 'assistant/message', 1798587807425, 80, 2, 'm4', true, NULL, NULL, NULL, NULL, '{"id":"m4","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO public.events VALUES ('fb91e6d2fc4a4d62b43b7a161d481ea2', 4, 'feedback/revoke', 1798587807439, 2, 2, NULL, false, NULL, NULL, NULL, '[4, 4]', '{}');
INSERT INTO public.events VALUES ('fe2f77e0d0064d49985616745fd5311b', 0, 'user/message', 1798587807449, 105, 0, '3e9fe72b-bb06-4e04-b50a-6c2c854c2334', false, NULL, NULL, NULL, NULL, '{"id":"3e9fe72b-bb06-4e04-b50a-6c2c854c2334","role":"user","parts":[{"type":"text","content":"kept q1"}]}');
INSERT INTO public.events VALUES ('fe2f77e0d0064d49985616745fd5311b', 1, 'assistant/message', 1798587807449, 110, 0, '4f4cbf5a-d63d-4c76-9160-8a329ed3b0cf', true, NULL, NULL, NULL, NULL, '{"id":"4f4cbf5a-d63d-4c76-9160-8a329ed3b0cf","role":"assistant","parts":[{"type":"text","content":"kept a1"}]}');
INSERT INTO public.events VALUES ('fe2f77e0d0064d49985616745fd5311b', 2, 'user/message', 1798587807449, 105, 2, 'e65be861-41cd-4aef-ab01-a1bb9c7c2a23', false, NULL, NULL, NULL, NULL, '{"id":"e65be861-41cd-4aef-ab01-a1bb9c7c2a23","role":"user","parts":[{"type":"text","content":"kept q2"}]}');
INSERT INTO public.events VALUES ('fe2f77e0d0064d49985616745fd5311b', 3, 'assistant/message', 1798587807449, 110, 2, 'd5b8d089-024d-4b4a-b34b-9b16a9ebe2c9', true, NULL, NULL, NULL, NULL, '{"id":"d5b8d089-024d-4b4a-b34b-9b16a9ebe2c9","role":"assistant","parts":[{"type":"text","content":"kept a2"}]}');
INSERT INTO public.events VALUES ('fe2f77e0d0064d49985616745fd5311b', 4, 'feedback/message-put', 1798587807460, 237, 2, NULL, false, NULL, NULL, '["d5b8d089-024d-4b4a-b34b-9b16a9ebe2c9",null]', '[2, 4]', '{"sessionId":"unsent","item":{"messageId":"d5b8d089-024d-4b4a-b34b-9b16a9ebe2c9","rating":"negative","note":"kept note","share":"turn","version":"91b51fa3-5c0a-4bf5-bc08-49542d66a104","createdAt":1798587807460,"updatedAt":1798587807460}}');
INSERT INTO public.events VALUES ('904c8cfaafbf49cd9eeda6f722e813aa', 0, 'user/message', 1798587807473, 104, 0, '3c732802-9c5d-44da-aeff-ab8367b1eb01', false, NULL, NULL, NULL, NULL, '{"id":"3c732802-9c5d-44da-aeff-ab8367b1eb01","role":"user","parts":[{"type":"text","content":"kept 1"}]}');
INSERT INTO public.events VALUES ('904c8cfaafbf49cd9eeda6f722e813aa', 1, 'assistant/message', 1798587807473, 104, 0, '38163eff-1cd0-487c-9e1e-2f061afbaec5', true, NULL, NULL, NULL, NULL, '{"id":"38163eff-1cd0-487c-9e1e-2f061afbaec5","role":"assistant","parts":[{"type":"text","content":"a"}]}');
INSERT INTO public.events VALUES ('904c8cfaafbf49cd9eeda6f722e813aa', 2, 'user/message', 1798587807473, 100, 2, '18099246-896c-4b16-bed8-87d43ef59837', false, NULL, NULL, NULL, NULL, '{"id":"18099246-896c-4b16-bed8-87d43ef59837","role":"user","parts":[{"type":"text","content":"q2"}]}');
INSERT INTO public.events VALUES ('904c8cfaafbf49cd9eeda6f722e813aa', 3, 'assistant/message', 1798587807473, 104, 2, 'fb17cd5a-00ec-4b24-9e41-8b8ea96e7a75', true, NULL, NULL, NULL, NULL, '{"id":"fb17cd5a-00ec-4b24-9e41-8b8ea96e7a75","role":"assistant","parts":[{"type":"text","content":"b"}]}');
INSERT INTO public.events VALUES ('904c8cfaafbf49cd9eeda6f722e813aa', 4, 'system/message', 1798587807479, 72, 2, 'c76a081e-c9e3-4dbe-bbd9-ca1ecd473b9f', false, 0, 1, NULL, NULL, '{"id":"c76a081e-c9e3-4dbe-bbd9-ca1ecd473b9f","role":"system","parts":[]}');
INSERT INTO public.events VALUES ('904c8cfaafbf49cd9eeda6f722e813aa', 5, 'user/message', 1798587807480, 100, 5, 'bffc8d55-10ce-44db-b84c-eecce210c3a5', false, NULL, NULL, NULL, NULL, '{"id":"bffc8d55-10ce-44db-b84c-eecce210c3a5","role":"user","parts":[{"type":"text","content":"q3"}]}');
INSERT INTO public.events VALUES ('904c8cfaafbf49cd9eeda6f722e813aa', 6, 'assistant/message', 1798587807480, 104, 5, '7d9eb0a9-1e6b-4611-941e-fbf77dd93a1b', true, NULL, NULL, NULL, NULL, '{"id":"7d9eb0a9-1e6b-4611-941e-fbf77dd93a1b","role":"assistant","parts":[{"type":"text","content":"c"}]}');
INSERT INTO public.events VALUES ('904c8cfaafbf49cd9eeda6f722e813aa', 7, 'feedback/record', 1798587807484, 22, 5, NULL, false, NULL, NULL, NULL, '[0, 7]', '{"text":"kept remark"}');
INSERT INTO public.events VALUES ('9e542fb651d34d9282ed4ef166cb6030', 0, 'system/message', 1798587807492, 108, NULL, '3f4398a4-285c-4573-9586-5f8e31127e73', false, NULL, NULL, NULL, NULL, '{"id":"3f4398a4-285c-4573-9586-5f8e31127e73","role":"system","parts":[{"type":"text","content":"SECRET 0"}]}');
INSERT INTO public.events VALUES ('9e542fb651d34d9282ed4ef166cb6030', 1, 'user/message', 1798587807492, 104, 1, 'bc6e07fd-a531-46aa-9323-0f122e115c89', false, NULL, NULL, NULL, NULL, '{"id":"bc6e07fd-a531-46aa-9323-0f122e115c89","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO public.events VALUES ('9e542fb651d34d9282ed4ef166cb6030', 2, 'assistant/message', 1798587807492, 109, 1, '35d7c369-6f44-40c1-b672-ede6882ead1c', true, NULL, NULL, NULL, NULL, '{"id":"35d7c369-6f44-40c1-b672-ede6882ead1c","role":"assistant","parts":[{"type":"text","content":"kept 0"}]}');
INSERT INTO public.events VALUES ('9e542fb651d34d9282ed4ef166cb6030', 3, 'system/message', 1798587807501, 108, 1, 'e5cd4a93-ac60-4653-b6a1-a36e30752f3c', false, 0, 0, NULL, NULL, '{"id":"e5cd4a93-ac60-4653-b6a1-a36e30752f3c","role":"system","parts":[{"type":"text","content":"SECRET 1"}]}');
INSERT INTO public.events VALUES ('9e542fb651d34d9282ed4ef166cb6030', 4, 'system/message', 1798587807502, 72, 1, 'cc8d91ce-e9b4-4df1-8e31-407e2d4cca50', false, 2, 2, NULL, NULL, '{"id":"cc8d91ce-e9b4-4df1-8e31-407e2d4cca50","role":"system","parts":[]}');
INSERT INTO public.events VALUES ('9e542fb651d34d9282ed4ef166cb6030', 5, 'assistant/message', 1798587807505, 109, 1, '12896dc4-b9cf-472c-9898-9d3fb2a66de8', true, NULL, NULL, NULL, NULL, '{"id":"12896dc4-b9cf-472c-9898-9d3fb2a66de8","role":"assistant","parts":[{"type":"text","content":"kept 1"}]}');
INSERT INTO public.events VALUES ('9e542fb651d34d9282ed4ef166cb6030', 6, 'feedback/message-put', 1798587807514, 218, 1, NULL, false, NULL, NULL, '["12896dc4-b9cf-472c-9898-9d3fb2a66de8",null]', '[1, 6]', '{"sessionId":"prompt","item":{"messageId":"12896dc4-b9cf-472c-9898-9d3fb2a66de8","rating":"negative","share":"turn","version":"359c9979-62e9-4af1-b2ac-51706567b682","createdAt":1798587807513,"updatedAt":1798587807513}}');
INSERT INTO public.events VALUES ('6fb4c1f31e874880bbb09e7bae51da24', 0, 'user/message', 1798587807534, 104, 0, 'b456a366-5a9c-47bb-a9cc-1286bcbe1508', false, NULL, NULL, NULL, NULL, '{"id":"b456a366-5a9c-47bb-a9cc-1286bcbe1508","role":"user","parts":[{"type":"text","content":"kept q"}]}');
INSERT INTO public.events VALUES ('6fb4c1f31e874880bbb09e7bae51da24', 1, 'assistant/message', 1798587807534, 109, 0, '54b67350-bcc2-444e-8369-8c8192170eec', true, NULL, NULL, NULL, NULL, '{"id":"54b67350-bcc2-444e-8369-8c8192170eec","role":"assistant","parts":[{"type":"text","content":"kept a"}]}');
INSERT INTO public.events VALUES ('6fb4c1f31e874880bbb09e7bae51da24', 2, 'feedback/record', 1798587807578, 31, 0, NULL, false, NULL, NULL, NULL, '[0, 2]', '{"text":"SECRET","rater":"ann"}');
INSERT INTO public.events VALUES ('6fb4c1f31e874880bbb09e7bae51da24', 3, 'feedback/record', 1798587807589, 36, 0, NULL, false, NULL, NULL, NULL, '[0, 3]', '{"text":"kept remark","rater":"bob"}');
INSERT INTO public.events VALUES ('8557b638c6284708b803e856aee64c18', 0, 'user/message', 1798587807600, 100, 0, '1623c50c-1bc8-4661-807c-d14a18e8e418', false, NULL, NULL, NULL, NULL, '{"id":"1623c50c-1bc8-4661-807c-d14a18e8e418","role":"user","parts":[{"type":"text","content":"q1"}]}');
INSERT INTO public.events VALUES ('8557b638c6284708b803e856aee64c18', 1, 'assistant/message', 1798587807600, 105, 0, 'a9189681-f64e-4883-aa60-37a3629b350e', true, NULL, NULL, NULL, NULL, '{"id":"a9189681-f64e-4883-aa60-37a3629b350e","role":"assistant","parts":[{"type":"text","content":"a1"}]}');
INSERT INTO public.events VALUES ('8557b638c6284708b803e856aee64c18', 2, 'feedback/message-put', 1798587807611, 224, 0, NULL, false, NULL, NULL, '["a9189681-f64e-4883-aa60-37a3629b350e",null]', '[0, 2]', '{"sessionId":"withdrawn","item":{"messageId":"a9189681-f64e-4883-aa60-37a3629b350e","rating":"negative","share":"session","version":"fcd787df-928e-423b-b1d4-9e3169e6d738","createdAt":1798587807611,"updatedAt":1798587807611}}');
INSERT INTO public.events VALUES ('8557b638c6284708b803e856aee64c18', 3, 'user/message', 1798587807622, 107, 3, '2aaf0405-bdfa-4b55-a140-039852bb3878', false, NULL, NULL, NULL, NULL, '{"id":"2aaf0405-bdfa-4b55-a140-039852bb3878","role":"user","parts":[{"type":"text","content":"my SECRET"}]}');
INSERT INTO public.events VALUES ('8557b638c6284708b803e856aee64c18', 4, 'assistant/message', 1798587807622, 114, 3, '3afc9352-0437-4b92-9f26-2c60287235bb', true, NULL, NULL, NULL, NULL, '{"id":"3afc9352-0437-4b92-9f26-2c60287235bb","role":"assistant","parts":[{"type":"text","content":"your SECRET"}]}');
INSERT INTO public.events VALUES ('8557b638c6284708b803e856aee64c18', 5, 'feedback/message-delete', 1798587807639, 76, 3, NULL, false, NULL, NULL, '["a9189681-f64e-4883-aa60-37a3629b350e",null]', '[0, 5]', '{"sessionId":"withdrawn","messageId":"a9189681-f64e-4883-aa60-37a3629b350e"}');
INSERT INTO public.feedback_items VALUES (1, 'fe2f77e0d0064d49985616745fd5311b', '["d5b8d089-024d-4b4a-b34b-9b16a9ebe2c9",null]', 4, '{"messageId":"d5b8d089-024d-4b4a-b34b-9b16a9ebe2c9","rating":"negative","note":"kept note","share":"turn","version":"91b51fa3-5c0a-4bf5-bc08-49542d66a104","createdAt":1798587807460,"updatedAt":1798587807460}');
INSERT INTO public.feedback_items VALUES (2, '9e542fb651d34d9282ed4ef166cb6030', '["12896dc4-b9cf-472c-9898-9d3fb2a66de8",null]', 6, '{"messageId":"12896dc4-b9cf-472c-9898-9d3fb2a66de8","rating":"negative","share":"turn","version":"359c9979-62e9-4af1-b2ac-51706567b682","createdAt":1798587807513,"updatedAt":1798587807513}');
INSERT INTO public.grants VALUES (3, 'fe2f77e0d0064d49985616745fd5311b', 'http://127.0.0.1:4318/v1/logs', 4, '["d5b8d089-024d-4b4a-b34b-9b16a9ebe2c9",null]', '[2, 4]', '["default"]', 2113947807463, 1798587807463, 1798587807463, 0, false, NULL);
INSERT INTO public.grants VALUES (4, '904c8cfaafbf49cd9eeda6f722e813aa', 'http://127.0.0.1:4318/v1/logs', 7, NULL, '[0, 7]', '["default"]', 2113947807485, 1798587807485, 1798587807485, 0, false, NULL);
INSERT INTO public.grants VALUES (5, '9e542fb651d34d9282ed4ef166cb6030', 'http://127.0.0.1:4318/v1/logs', 6, '["12896dc4-b9cf-472c-9898-9d3fb2a66de8",null]', '[1, 6]', '["default"]', 2113947807518, 1798587807518, 1798587807518, 0, false, NULL);
INSERT INTO public.grants VALUES (6, '6fb4c1f31e874880bbb09e7bae51da24', 'http://127.0.0.1:4318/v1/logs', 3, NULL, '[0, 3]', '["default"]', 2113947807590, 1798587807590, 1798587807590, 0, false, NULL);
INSERT INTO public.grants VALUES (8, '8557b638c6284708b803e856aee64c18', 'http://127.0.0.1:4318/v1/logs', 5, '["a9189681-f64e-4883-aa60-37a3629b350e",null]', '[0, 5]', '["default"]', 2113947807649, 1798587807649, 1798587807649, 0, false, NULL);
INSERT INTO public.imports VALUES ('8af5d251d39443df8eaa44e7825caf1b', '4f6b2a0992bae62a5054c0b642b5a9c1', 'c7e5a3cef152b1e4e1e5b028ffc104fa', '["hw0NulvrmNhF8XiEWyHjCTvYSsxyyIK/Lz5jXqzeEqw=","",[0,1,2,3],[],4,[]]');
INSERT INTO public.imports VALUES ('fb91e6d2fc4a4d62b43b7a161d481ea2', 'a06793ab8e13906b21c5ac90480d1f93', '0d97cec66210d45a96c29755330d3cee', '["pOraUZ58tgtF8XiEWyHjCTvYSsxyyIK/Lz5jXqzeEqw=","",[0,1,2,3],[],4,[]]');
INSERT INTO public.sayso_meta VALUES ('kind', 'host');
INSERT INTO public.sayso_meta VALUES ('id', '98724269-6c09-454c-8c71-6d71288d09e0');
INSERT INTO public.sayso_meta VALUES ('secret', 'fb90434b27279ededa1109e22315d64f4ee9e2391da4bfdae270bea0b1262093');
INSERT INTO public.sessions VALUES (2, '780025e1aae84a5f860ea86f9d28dd77', 'cut fork', 1, 1798587807317, 1798587807317, NULL, NULL, 'revoked', 'd869066203874a59b5de3893f61b8d59', 2, 2, 0, NULL, 2);
INSERT INTO public.sessions VALUES (1, 'd869066203874a59b5de3893f61b8d59', 'revoked', 1, 1798587807195, 1798587807343, NULL, NULL, NULL, NULL, NULL, 12, 10, 6, 5);
INSERT INTO public.sessions VALUES (3, '78bec9b15f2a4a029770dd883047d467', 'fork', 1, 1798587807345, 1798587807345, NULL, NULL, 'revoked', 'd869066203874a59b5de3893f61b8d59', 12, 12, 10, 6, 5);
INSERT INTO public.sessions VALUES (4, 'a1f0e139da9045c19814814270e313e2', 'cleared', 1, 1798587807351, 1798587807363, NULL, NULL, NULL, NULL, NULL, 7, 5, NULL, 5);
INSERT INTO public.sessions VALUES (5, 'f75503c43ddf4ecf963fab6f71043754', 'edited', 1, 1798587807367, 1798587807380, NULL, NULL, NULL, NULL, NULL, 6, 0, 4, 0);
INSERT INTO public.sessions VALUES (6, '86f21f263e364c019dd0938e76045a1b', 'front', 1, 1798587807385, 1798587807393, NULL, NULL, NULL, NULL, NULL, 5, 2, NULL, 0);
INSERT INTO public.sessions VALUES (7, '645f1ad309834d9ebc5506bee3e96257', 'summarised', 1, 1798587807397, 1798587807404, NULL, NULL, NULL, NULL, NULL, 5, 2, NULL, 0);
INSERT INTO public.sessions VALUES (8, '8af5d251d39443df8eaa44e7825caf1b', 'copy', 1, 1798587807412, 1798587807415, NULL, NULL, NULL, NULL, NULL, 4, 2, NULL, 0);
INSERT INTO public.sessions VALUES (9, 'fb91e6d2fc4a4d62b43b7a161d481ea2', 'imported', 1, 1798587807424, 1798587807439, NULL, NULL, NULL, NULL, NULL, 5, 2, NULL, 4);
INSERT INTO public.sessions VALUES (10, 'fe2f77e0d0064d49985616745fd5311b', 'unsent', 1, 1798587807446, 1798587807462, NULL, NULL, NULL, NULL, NULL, 5, 2, NULL, 0);
INSERT INTO public.sessions VALUES (11, '904c8cfaafbf49cd9eeda6f722e813aa', 'window', 1, 1798587807470, 1798587807484, NULL, NULL, NULL, NULL, NULL, 8, 5, NULL, 0);
INSERT INTO public.sessions VALUES (12, '9e542fb651d34d9282ed4ef166cb6030', 'prompt', 1, 1798587807489, 1798587807514, NULL, NULL, NULL, NULL, NULL, 7, 1, NULL, 0);
INSERT INTO public.sessions VALUES (13, '6fb4c1f31e874880bbb09e7bae51da24', 'raters', 1, 1798587807527, 1798587807589, NULL, NULL, NULL, NULL, NULL, 4, 0, NULL, 0);
INSERT INTO public.sessions VALUES (14, '8557b638c6284708b803e856aee64c18', 'withdrawn', 1, 1798587807594, 1798587807639, NULL, NULL, NULL, NULL, NULL, 6, 3, NULL, 0);
SELECT pg_catalog.setval('public.feedback_items_position_seq', 3, true);
SELECT pg_catalog.setval('public.grants_id_seq', 8, true);
SELECT pg_catalog.setval('public.sessions_position_seq', 14, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkey PRIMARY KEY (version_num);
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
ALTER TABLE ONLY public.imports
    ADD CONSTRAINT imports_pkey PRIMARY KEY (lifecycle_id);
ALTER TABLE ONLY public.sayso_meta
    ADD CONSTRAINT sayso_meta_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_id UNIQUE (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_lifecycle UNIQUE (lifecycle_id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY ("position");
CREATE INDEX events_item ON public.events USING btree (lifecycle_id, item_key, seq) WHERE (item_key IS NOT NULL);
CREATE UNIQUE INDEX events_message ON public.events USING btree (lifecycle_id, message_id) WHERE (message_id IS NOT NULL);
CREATE INDEX grants_due ON public.grants USING btree (destination, due_at);
CREATE INDEX grants_session ON public.grants USING btree (lifecycle_id, destination);
CREATE INDEX imports_digest ON public.imports USING btree (digest);
CREATE INDEX imports_source ON public.imports USING btree (source);
CREATE INDEX sessions_ancestor ON public.sessions USING btree (ancestor) WHERE (ancestor IS NOT NULL);
