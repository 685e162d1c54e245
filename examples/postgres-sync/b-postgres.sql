-- PostgreSQL, on side B: apply one change. Parley commits it together with the receipt of its message.
-- The names are qualified, since for the role parley the schema parley comes first in the search path.
CREATE PROCEDURE public.apply_item(m parley.message) LANGUAGE plpgsql AS $$
DECLARE
    change jsonb := m.body::jsonb;
    sent public.item := jsonb_populate_record(NULL::public.item, change -> 'row');
BEGIN
    CASE change ->> 'op'
        WHEN 'put' THEN
            INSERT INTO public.item VALUES (sent.*)
            ON CONFLICT (id) DO UPDATE SET name = excluded.name, stock = excluded.stock;
        WHEN 'delete' THEN
            DELETE FROM public.item WHERE id = sent.id;
    END CASE;
END $$;
