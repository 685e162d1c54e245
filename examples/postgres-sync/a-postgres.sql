-- PostgreSQL, on side A: send each change, in the transaction that makes it.
-- The function runs as its owner, so that those who write to the table need no right to send.
CREATE FUNCTION public.send_item() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = '' AS $$
BEGIN
    -- Order holds only within a key, so a row whose key changes is deleted under the old and put under the new.
    IF TG_OP = 'DELETE' OR (TG_OP = 'UPDATE' AND NEW.id <> OLD.id) THEN
        PERFORM parley.send('service:Items', jsonb_build_object('op', 'delete', 'row', OLD), key => OLD.id::text);
    END IF;
    IF TG_OP <> 'DELETE' THEN
        PERFORM parley.send('service:Items', jsonb_build_object('op', 'put', 'row', NEW), key => NEW.id::text);
    END IF;
    RETURN NULL;
END $$;

CREATE TRIGGER send_item AFTER INSERT OR UPDATE OR DELETE ON public.item FOR EACH ROW EXECUTE FUNCTION public.send_item();
