-- These functions gain arguments, for which there is no command. To drop them would take users' views and grants
-- too, and beside the old forms every call would be ambiguous. A stored call holds only the arguments that were
-- written, so it stays valid. sql/api then declares the rest, defaults included.
UPDATE pg_proc
SET pronargs = pronargs + cardinality(names),
    proargtypes = concat_ws(' ', proargtypes, array_to_string(types::oid[], ' '))::oidvector,
    proargnames = proargnames[:pronargs] || names || proargnames[pronargs + 1:],
    -- These two are NULL in a function that has no output columns.
    proallargtypes = CASE WHEN proretset THEN
        proallargtypes[:pronargs] || types::oid[] || proallargtypes[pronargs + 1:] END,
    proargmodes = CASE WHEN proretset THEN array_fill('i'::"char", ARRAY[cardinality(names)]) || proargmodes END,
    pronargdefaults = 0,
    proargdefaults = NULL
FROM (VALUES ('{tagging.search,tagging.count_items,tagging.facets}'::regproc[],
              '{filter,among}'::text[], '{jsonb,text[]}'::regtype[]),
             ('{tagging.tags_of}', '{implied}', '{boolean}')) AS gained (functions, names, types)
WHERE oid = ANY (functions::oid[]);
