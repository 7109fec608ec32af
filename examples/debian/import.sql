CREATE EXTENSION IF NOT EXISTS tagging;

CREATE TEMPORARY TABLE packages (package text, tags text);
\copy packages FROM pstdin

CREATE TEMPORARY VIEW package_tags AS
SELECT 'debian' AS tenant, 'package:' || package AS item, string_to_table(tags, ',') AS tag FROM packages;

-- A few packages carry more than the default of 50.
SELECT FROM tagging.configure('debian', max_tags_per_item => 200) \gset

SELECT imported FROM tagging.import('package_tags', events => false);
