DO $$
BEGIN
    IF getdatabaseencoding() <> 'UTF8' THEN
        RAISE EXCEPTION 'tagging needs a UTF8 database'
            USING ERRCODE = 'feature_not_supported',
                  DETAIL = format('This database''s encoding is %s.', getdatabaseencoding()),
                  HINT = 'Create the database with ENCODING ''UTF8''.';
    END IF;
END
$$;
