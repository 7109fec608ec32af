-- These functions gain two arguments, for which there is no command. To drop them would take users' views and grants
-- too, and beside the old forms every call would be ambiguous. A stored call holds only the arguments that were
-- written, so it stays valid. sql/api then declares the rest, defaults included.
UPDATE pg_proc
SET pronargs = pronargs + 2,
    proargtypes = concat_ws(' ', proargtypes, 'jsonb'::regtype::oid, 'text[]'::regtype::oid)::oidvector,
    proargnames = proargnames[:pronargs] || '{filter,among}'::text[] || proargnames[pronargs + 1:],
    -- These two are NULL in a function that has no output columns.
    proallargtypes = CASE WHEN proretset THEN
        proallargtypes[:pronargs] || '{jsonb,text[]}'::regtype[]::oid[] || proallargtypes[pronargs + 1:] END,
    proargmodes = CASE WHEN proretset THEN '{i,i}'::"char"[] || proargmodes END,
    pronargdefaults = 0,
    proargdefaults = NULL
WHERE oid IN ('tagging.search'::regproc, 'tagging.count_items'::regproc, 'tagging.facets'::regproc);
