\echo Use "CREATE EXTENSION" or "ALTER EXTENSION ... UPDATE" to load this file. \quit

-- The server would look in schema tagging too, where a closer match could take the place of a built-in function.
SET LOCAL search_path = pg_catalog, pg_temp;
