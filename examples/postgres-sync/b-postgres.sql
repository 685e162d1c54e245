-- PostgreSQL, on side B: apply one change. Parley commits it together with the receipt of its message.
CREATE PROCEDURE apply_item(m parley.message) LANGUAGE plpgsql AS $$
DECLARE
    change jsonb := m.body::jsonb;
    sent   item  := jsonb_populate_record(NULL::item, change -> 'row');
BEGIN
    CASE change ->> 'op'
        WHEN 'put' THEN
            INSERT INTO item VALUES (sent.*)
            ON CONFLICT (id) DO UPDATE SET name = excluded.name, stock = excluded.stock;
        WHEN 'delete' THEN
            DELETE FROM item WHERE id = sent.id;
    END CASE;
END $$;
