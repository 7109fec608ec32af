DROP VIEW tagging_internal.inspected_tenants;
DROP FUNCTION tagging_internal.require_inspect, tagging_internal.may_inspect, tagging_internal.group_of,
              tagging_internal.item_batches_support, tagging_internal.taggings_in,
              tagging_internal.item_batches, tagging_internal.count_carriers;
