-- PostgreSQL, on both sides: the table to keep in step.
CREATE TABLE public.item (
    id    integer PRIMARY KEY,
    name  text NOT NULL,
    stock integer NOT NULL DEFAULT 0
);
