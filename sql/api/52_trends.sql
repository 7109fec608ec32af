CREATE OR REPLACE FUNCTION tagging.trending(
    tenant text, period interval = '1 day', baseline interval = '7 days', until timestamptz = NULL,
    max_rows bigint = 10, scopes text[] = NULL, viewer text = NULL)
RETURNS TABLE (tag text, name text, items bigint, expected float8, score float8)
AS 'MODULE_PATHNAME', 'tagging_trending' LANGUAGE c STABLE ROWS 10;
COMMENT ON FUNCTION tagging.trending IS
    'The tags whose use in a period is furthest above what the baseline before it predicts.';

CREATE OR REPLACE FUNCTION tagging.recent_taggings(tenant text, period interval = '1 day', until timestamptz = NULL)
RETURNS TABLE (item text, tag text, name text, state text, source text, added_by text, added_at timestamptz)
AS 'MODULE_PATHNAME', 'tagging_recent_taggings' LANGUAGE c STABLE;
COMMENT ON FUNCTION tagging.recent_taggings IS
    'The taggings made in a period, latest first, in every scope and hidden or not.';

CREATE OR REPLACE FUNCTION tagging.daily_counts(tenant text, days integer = 30, until timestamptz = NULL)
RETURNS TABLE (day date, tag text, name text, taggings bigint, items bigint, actors bigint)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF days IS NULL OR days < 1 THEN
        RAISE EXCEPTION 'days must be at least 1' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN QUERY
    SELECT made.added_at::date, made.tag, made.name, count(*), count(DISTINCT made.item), count(DISTINCT made.added_by)
    FROM tagging.recent_taggings(tenant, make_interval(days => days + 1), until) AS made
    WHERE made.added_at::date > coalesce(until, statement_timestamp())::date - days
    GROUP BY 1, 2, 3
    ORDER BY 1, 4 DESC, made.tag COLLATE "C";
END
$$;
COMMENT ON FUNCTION tagging.daily_counts IS
    'How often each tag was added on each of the last days, in the session''s time zone.';

CREATE OR REPLACE FUNCTION tagging.anomalies(
    tenant text, period interval = '1 day', baseline interval = '7 days', until timestamptz = NULL,
    min_taggings integer = 20, spike_ratio float8 = 5, max_actors integer = 3)
RETURNS TABLE (
    tag text, name text, state text, taggings bigint, expected float8, actors bigint, top_actor text,
    spike boolean, few_actors boolean)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    started timestamptz;
    share float8;
BEGIN
    IF num_nulls(period, baseline, min_taggings, spike_ratio, max_actors) > 0 THEN
        RAISE EXCEPTION 'only "until" may be null' USING ERRCODE = 'null_value_not_allowed';
    END IF;
    IF period <= interval '0' OR baseline <= interval '0' THEN
        RAISE EXCEPTION 'period and baseline must be positive' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    started := coalesce(until, statement_timestamp()) - period;
    share := extract(epoch FROM period) / extract(epoch FROM baseline);
    RETURN QUERY
    WITH lately AS (
        SELECT made.tag, made.name, made.state, count(*) AS taggings, count(DISTINCT made.added_by) AS actors,
               mode() WITHIN GROUP (ORDER BY made.added_by) AS top_actor
        FROM tagging.recent_taggings(tenant, period, until) AS made
        WHERE made.source <> 'ml_model'
        GROUP BY 1, 2, 3
        HAVING count(*) >= min_taggings
    ), earlier AS (
        SELECT made.tag, count(*) * share AS expected
        FROM tagging.recent_taggings(tenant, baseline, started) AS made
        WHERE made.source <> 'ml_model'
        GROUP BY 1
    ), judged AS (
        SELECT lately.tag, lately.name, lately.state, lately.taggings, coalesce(earlier.expected, 0) AS expected,
               lately.actors, lately.top_actor,
               lately.taggings >= spike_ratio * coalesce(earlier.expected, 0) AS spike,
               lately.actors BETWEEN 1 AND max_actors AS few_actors
        FROM lately LEFT JOIN earlier ON earlier.tag = lately.tag
    )
    SELECT * FROM judged
    WHERE judged.spike OR judged.few_actors
    ORDER BY judged.taggings DESC, judged.tag COLLATE "C";
END
$$;
COMMENT ON FUNCTION tagging.anomalies IS
    'The tags that people added far more often than usual in a period, or that a few actors added often.';
