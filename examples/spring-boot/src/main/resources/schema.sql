CREATE TABLE IF NOT EXISTS ordered (customer VARCHAR(40), item VARCHAR(40) CHECK (item <> 'unicorn'));
CREATE TABLE IF NOT EXISTS shipped (customer VARCHAR(40), item VARCHAR(40));
