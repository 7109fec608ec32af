CREATE OR REPLACE VIEW tagging.machine_feedback WITH (security_barrier) AS
SELECT tenant, tag, name, least(trunc(confidence::numeric, 1), 0.9) AS band,
       count(*) AS applied,
       count(*) FILTER (WHERE state = 'suggested') AS waiting,
       count(*) FILTER (WHERE by_person) AS confirmed,
       count(*) FILTER (WHERE state = 'rejected' AND NOT by_person) AS removed,
       avg((state = 'rejected' AND NOT by_person)::integer)::float8 AS removed_share
FROM (
    SELECT tenant, tag, name, source, confidence, state,
           bool_or(source <> 'ml_model') OVER (PARTITION BY tenant, item, tag) AS by_person
    FROM tagging.taggings
) AS tagging
WHERE source = 'ml_model'
GROUP BY 1, 2, 3, 4;
COMMENT ON VIEW tagging.machine_feedback IS
    'By tag and tenth of confidence: how often models gave it, and how often people confirmed or removed it.';
