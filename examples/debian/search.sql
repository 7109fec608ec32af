\set ECHO all
-- Mail programs for the terminal that are not written in Perl
SELECT item_id AS package
FROM tagging.search('debian', 'mail::user-agent & interface::text-mode & !implemented-in::perl', sort => 'key');

-- How many games are written in C or C++?
SELECT tagging.count_items('debian', 'game::* & (implemented-in::c | implemented-in::c++)');

-- What are editors written in?
SELECT name, items FROM tagging.facets('debian', 'use::editing', prefix => 'implemented-in::', max_rows => 5);

-- What could "works-with::a" go on to?
SELECT name, items FROM tagging.suggest('debian', 'works-with::a');
