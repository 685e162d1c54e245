-- Version 1 of the schema parley. A released script never changes: the next version is a script of its own.

CREATE TYPE parley.message AS (
    body text,
    bytes bytea,
    key text,
    type text,
    dialog uuid,
    properties jsonb,
    delivery_count integer,
    id text,
    correlation_id text,
    reply_to text,
    queue text
);

-- One row: this schema's version, and the broker that drains it.
CREATE TABLE parley.owner (
    one boolean PRIMARY KEY DEFAULT true CHECK (one),
    version integer NOT NULL,
    broker uuid,
    database text,
    source text
);
INSERT INTO parley.owner (version) VALUES (0);

-- For each of the owner's connections, where the broker's history stood at its last commit.
CREATE TABLE parley.points (
    slot integer PRIMARY KEY,
    token uuid NOT NULL,
    epoch uuid NOT NULL,
    stamp bigint NOT NULL,
    at_millis bigint NOT NULL
);

CREATE TABLE parley.senders (
    role text NOT NULL,
    destination text NOT NULL,
    PRIMARY KEY (role, destination)
);

-- A session's cached ids rise, which is all that the order within a transaction needs.
CREATE TABLE parley.outbox (
    xid bigint NOT NULL DEFAULT txid_current(),
    id bigint GENERATED ALWAYS AS IDENTITY (CACHE 1000),
    sent_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    first boolean NOT NULL,
    reply boolean NOT NULL,
    ends boolean NOT NULL,
    sender text NOT NULL DEFAULT current_user,
    destination text NOT NULL,
    key text,
    type text,
    properties jsonb,
    body text,
    bytes bytea,
    PRIMARY KEY (xid, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);
CREATE INDEX outbox_replies ON parley.outbox (destination) WHERE reply;

-- The transactions that have sent, in the order in which they began to commit. That needs CACHE 1.
CREATE TABLE parley.commits (
    stamp bigint GENERATED ALWAYS AS IDENTITY (CACHE 1) PRIMARY KEY,
    xid bigint NOT NULL,
    early boolean NOT NULL DEFAULT false
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);

-- Messages whose destination has no room, set aside in order so that the others pass.
CREATE TABLE parley.held (
    lane text NOT NULL,
    place bigint GENERATED ALWAYS AS IDENTITY,
    LIKE parley.outbox,
    PRIMARY KEY (lane, place)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);

-- These two run with their owner's rights. SET search_path would slow every commit, so they qualify every name.
CREATE FUNCTION parley.stamp() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    INSERT INTO parley.commits (xid) VALUES (NEW.xid);
    RETURN NULL;
END $$;

-- Under SET CONSTRAINTS ALL IMMEDIATE a stamp is taken before the commit. This trigger then runs inside the one
-- that stamped, and so can tell. It defers itself, and takes a new stamp at the commit.
CREATE FUNCTION parley.restamp() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    IF pg_catalog.pg_trigger_depth() OPERATOR(pg_catalog.>) 1 THEN
        SET CONSTRAINTS parley.stamp DEFERRED;
        UPDATE parley.commits SET early = true WHERE stamp OPERATOR(pg_catalog.=) NEW.stamp;
    ELSIF NEW.early THEN
        UPDATE parley.commits SET stamp = DEFAULT, early = false WHERE stamp OPERATOR(pg_catalog.=) NEW.stamp;
    END IF;
    RETURN NULL;
END $$;

CREATE CONSTRAINT TRIGGER stamp AFTER INSERT ON parley.outbox DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.first) EXECUTE FUNCTION parley.stamp();
CREATE CONSTRAINT TRIGGER stamp AFTER INSERT OR UPDATE ON parley.commits DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION parley.restamp();
-- Also under session_replication_role = replica.
ALTER TABLE parley.outbox ENABLE ALWAYS TRIGGER stamp;
ALTER TABLE parley.commits ENABLE ALWAYS TRIGGER stamp;

-- Raises the error for what parley.put found wrong, or what it could not judge quickly.
CREATE FUNCTION parley.refuse(destination text, size bigint, key text, type text, properties jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name text;
BEGIN
    IF coalesce(destination, '') = '' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'parley.send needs a destination.',
            HINT = 'Give a queue''s name, service:NAME or topic:NAME.';
    ELSIF size IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = format('The message for %L has a null body.', destination),
            HINT = 'Text that is joined with a null is null. For an empty message, send ''''.';
    ELSIF size > 16777216 THEN
        RAISE program_limit_exceeded USING HINT = 'Send it in parts, under one key.', MESSAGE =
            format('The message for %L has %s bytes, and the limit is 16777216.', destination, size);
    ELSIF greatest(length(destination), length(type),
            -- Java counts a character beyond U+FFFF as two.
            length(regexp_replace(key, '[\U00010000-\U0010FFFF]', '..', 'g'))) > 1024 THEN
        RAISE program_limit_exceeded USING HINT = 'Shorten it.', MESSAGE =
            format('The destination, key or type of the message for %L has over 1024 characters.', left(destination, 128));
    ELSIF jsonb_typeof(properties) <> 'object' OR octet_length(properties::text) > 32768 THEN
        RAISE invalid_parameter_value USING HINT = 'Put larger data in the body.', MESSAGE =
            format('The properties of the message for %L must be a JSON object of up to 32768 bytes.', destination);
    END IF;
    SELECT p.key INTO name FROM jsonb_each(properties) p WHERE jsonb_typeof(p.value) IN ('object', 'array');
    IF FOUND THEN
        RAISE invalid_parameter_value USING HINT = 'Give a string, a number or a boolean.', MESSAGE =
            format('Property %L of the message for %L is an object or an array.', name, destination);
    END IF;
    -- Which letters beyond ASCII a name may have is left to the broker.
    SELECT k INTO name FROM jsonb_object_keys(properties) k WHERE k NOT IN ('JMSCorrelationID', 'JMSReplyTo')
        AND (k ~ '^(JMS|[0-9]|$)|[\u0001-#%-/:-@[-^`{-\u007f]'
            OR k ~* '^(null|true|false|not|and|or|between|like|in|is|escape)$');
    IF FOUND THEN
        RAISE invalid_parameter_value USING MESSAGE = format('The message for %L cannot have a property %L.', destination, name),
            HINT = 'A name is a Java identifier, such as order_id, that neither begins with JMS nor is a word of selectors.';
    END IF;
END $$;

-- It runs as its caller, so that the row names the role that sent it.
CREATE FUNCTION parley.put(
    destination text, body text, bytes bytea, key text, type text, properties jsonb, reply boolean, ends boolean)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    -- The setting is undone with a rollback to a savepoint, as the first row and its trigger are.
    first boolean := current_setting('parley.xid', true) IS DISTINCT FROM txid_current()::text
        AND set_config('parley.xid', txid_current()::text, true) IS NOT NULL;
BEGIN
    IF (destination <> '' AND coalesce(octet_length(body), octet_length(bytes)) <= 16777216 AND properties IS NULL
            AND greatest(octet_length(destination), octet_length(key), octet_length(type)) <= 1024
            AND getdatabaseencoding() = 'UTF8') IS NOT TRUE THEN
        -- Text that the relay could not read must fail here, and not there.
        PERFORM convert_to(concat(destination, key, type, properties), 'UTF8'), parley.refuse(destination,
            coalesce(octet_length(convert_to(body, 'UTF8')), octet_length(bytes), CASE WHEN ends THEN 0 END),
            key, type, properties);
    END IF;
    INSERT INTO parley.outbox (first, reply, ends, destination, key, type, properties, body, bytes)
        VALUES (first, reply, ends, destination, key, type, properties, body, bytes);
    RETURN true;
END $$;

CREATE FUNCTION parley.send(
    destination text, body text, key text DEFAULT NULL, type text DEFAULT NULL, properties jsonb DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    done boolean := parley.put(destination, body, NULL, key, type, properties, false, false);
BEGIN END $$;

CREATE FUNCTION parley.send(
    destination text, body bytea, key text DEFAULT NULL, type text DEFAULT NULL, properties jsonb DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    done boolean := parley.put(destination, NULL, body, key, type, properties, false, false);
BEGIN END $$;

CREATE FUNCTION parley.send(
    destination text, body jsonb, key text DEFAULT NULL, type text DEFAULT NULL, properties jsonb DEFAULT NULL)
RETURNS void LANGUAGE sql AS 'SELECT parley.send(destination, body::text, key, type, properties)';

CREATE FUNCTION parley.send(
    destination text, body json, key text DEFAULT NULL, type text DEFAULT NULL, properties jsonb DEFAULT NULL)
RETURNS void LANGUAGE sql AS 'SELECT parley.send(destination, body::text, key, type, properties)';

CREATE FUNCTION parley.put_reply(m parley.message, body text, bytes bytea, type text, ends boolean)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF m.reply_to IS NULL THEN
        RAISE invalid_parameter_value USING HINT = 'Reply only where m.reply_to is not null.', MESSAGE =
            'The message takes no reply: it came on no dialog, and has no JMSReplyTo.';
    ELSIF ends AND m.reply_to NOT LIKE 'dialog:%' THEN
        RAISE invalid_parameter_value USING HINT = 'Leave end_dialog out.', MESSAGE =
            format('Replies to the message go to %L, which is no dialog.', m.reply_to);
    END IF;
    PERFORM parley.put(m.reply_to, body, bytes, NULL, type,
        jsonb_build_object('JMSCorrelationID', coalesce(m.correlation_id, m.id)) || jsonb_strip_nulls(
            jsonb_build_object('traceparent', m.properties -> 'traceparent', 'tracestate', m.properties -> 'tracestate')),
        true, coalesce(ends, false));
END $$;

CREATE FUNCTION parley.reply(
    to_message parley.message, body text, type text DEFAULT NULL, end_dialog boolean DEFAULT false)
RETURNS void LANGUAGE sql AS 'SELECT parley.put_reply(to_message, body, NULL, type, end_dialog)';

CREATE FUNCTION parley.reply(
    to_message parley.message, body bytea, type text DEFAULT NULL, end_dialog boolean DEFAULT false)
RETURNS void LANGUAGE sql AS 'SELECT parley.put_reply(to_message, NULL, body, type, end_dialog)';

CREATE FUNCTION parley.reply(
    to_message parley.message, body jsonb, type text DEFAULT NULL, end_dialog boolean DEFAULT false)
RETURNS void LANGUAGE sql AS 'SELECT parley.put_reply(to_message, body::text, NULL, type, end_dialog)';

CREATE FUNCTION parley.reply(
    to_message parley.message, body json, type text DEFAULT NULL, end_dialog boolean DEFAULT false)
RETURNS void LANGUAGE sql AS 'SELECT parley.put_reply(to_message, body::text, NULL, type, end_dialog)';

-- What a sender runs, as a list for GRANT.
CREATE FUNCTION parley.sending_functions() RETURNS text LANGUAGE sql SET search_path = pg_catalog AS $$
    SELECT string_agg(oid::regprocedure::text, ', ') FROM pg_proc
    WHERE pronamespace = 'parley'::regnamespace AND proname IN ('send', 'reply', 'put', 'put_reply', 'refuse')
$$;

CREATE FUNCTION parley.allow(role text, destination text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF lower(role) = 'public' THEN
        RAISE invalid_parameter_value USING MESSAGE = 'PUBLIC cannot be allowed to send.', HINT = 'Name a role.';
    ELSIF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = role) THEN
        RAISE undefined_object USING HINT = 'Name a role as pg_roles does.',
            MESSAGE = format('Role %L does not exist.', role);
    END IF;
    INSERT INTO parley.senders VALUES (role, destination) ON CONFLICT DO NOTHING;
    EXECUTE format('GRANT INSERT (first, reply, ends, destination, key, type, properties, body, bytes)'
        ' ON parley.outbox TO %1$I; GRANT EXECUTE ON FUNCTION %2$s TO %1$I', role, parley.sending_functions());
END $$;

CREATE FUNCTION parley.disallow(role text, destination text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM parley.senders s WHERE s.role = disallow.role AND s.destination = disallow.destination;
    IF NOT FOUND THEN
        RAISE undefined_object USING HINT = 'See SELECT * FROM parley.senders.',
            MESSAGE = format('Role %L was not allowed to send to %L.', role, destination);
    END IF;
    IF NOT EXISTS (SELECT FROM parley.senders s WHERE s.role = disallow.role)
            AND EXISTS (SELECT FROM pg_roles WHERE rolname = role AND NOT pg_has_role(oid,
                (SELECT relowner FROM pg_class WHERE oid = 'parley.outbox'::regclass), 'USAGE')) THEN
        EXECUTE format('REVOKE ALL ON parley.outbox FROM %1$I; REVOKE ALL ON FUNCTION %2$s FROM %1$I',
            role, parley.sending_functions());
    END IF;
END $$;

CREATE FUNCTION parley.hand_over(broker uuid) RETURNS void LANGUAGE sql AS $$
    UPDATE parley.owner SET broker = hand_over.broker, database = NULL, source = NULL;
    DELETE FROM parley.points;
$$;

-- Anybody may name the type parley.message. Nothing else is public, whatever the default privileges say.
GRANT USAGE ON SCHEMA parley TO PUBLIC;
REVOKE ALL ON parley.owner, parley.points, parley.senders, parley.outbox, parley.commits, parley.held FROM PUBLIC;
REVOKE ALL ON FUNCTION parley.stamp, parley.restamp, parley.sending_functions, parley.allow, parley.disallow,
    parley.hand_over FROM PUBLIC;
DO $$ BEGIN EXECUTE 'REVOKE ALL ON FUNCTION ' || parley.sending_functions() || ' FROM PUBLIC'; END $$;
