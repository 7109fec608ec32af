// ANALYZE for a tagset column: the usual statistics of whole values, and then those that arrays have.
//
// STATISTIC_KIND_MCELEM holds the slugs of the most common tags, as text, in identity order. Its numbers are
// their shares of the rows that are not NULL, then the least and the greatest of those.
// STATISTIC_KIND_DECHIST holds quantiles of the sets' sizes, then the mean size.
#include <algorithm>
#include <numeric>

#include "core/tagset/common_tags.h"
#include "types/io.h"

extern "C" {
#include <catalog/pg_operator.h>
#include <catalog/pg_statistic.h>
#include <catalog/pg_type.h>
#include <commands/vacuum.h>
#include <utils/builtins.h>
}

namespace tagging::types {

namespace {

// As for arrays and tsvector.
constexpr size_t kTagsPerTarget = 10;

// What std_typanalyze chose.
struct Standard {
    AnalyzeAttrComputeStatsFunc compute;
    void* extra_data;
};

template <typename Element>
Element* kept_copy(const VacAttrStats& stats, const std::vector<Element>& elements) {
    auto* copy = static_cast<Element*>(
        pg::call([&] { return MemoryContextAlloc(stats.anl_context, elements.size() * sizeof(Element)); }));
    std::ranges::copy(elements, copy);
    return copy;
}

// The standard statistics take three of the five slots at most.
int add_slot(VacAttrStats& stats, int16 kind, const std::vector<float4>& numbers) {
    const auto slot = static_cast<int>(std::ranges::find(stats.stakind, 0) - std::begin(stats.stakind));
    stats.stakind[slot] = kind;
    stats.staop[slot] = TextEqualOperator;
    stats.stanumbers[slot] = kept_copy(stats, numbers);
    stats.numnumbers[slot] = static_cast<int>(numbers.size());
    return slot;
}

void store_common_tags(VacAttrStats& stats, const std::vector<CommonTags::Count>& common, size_t sets) {
    std::vector<Datum> slugs;
    std::vector<float4> shares;
    for (const CommonTags::Count& tag : common) {
        slugs.push_back(pg::call([&] {
            MemoryContext caller = MemoryContextSwitchTo(stats.anl_context);
            const Datum slug = CStringGetTextDatum(tag.slug.c_str());
            MemoryContextSwitchTo(caller);
            return slug;
        }));
        shares.push_back(static_cast<float4>(tag.sets) / static_cast<float4>(sets));
    }
    const auto [least, greatest] = std::ranges::minmax(shares);
    shares.insert(shares.end(), {least, greatest});

    const int slot = add_slot(stats, STATISTIC_KIND_MCELEM, shares);
    stats.stavalues[slot] = kept_copy(stats, slugs);
    stats.numvalues[slot] = static_cast<int>(slugs.size());
    stats.statypid[slot] = TEXTOID;
    stats.statyplen[slot] = -1;
    stats.statypbyval[slot] = false;
    stats.statypalign[slot] = TYPALIGN_INT;
}

void store_sizes(VacAttrStats& stats, std::vector<size_t> sizes, size_t steps) {
    std::ranges::sort(sizes);
    std::vector<float4> numbers;
    for (size_t step = 0; step <= steps; ++step) {
        numbers.push_back(static_cast<float4>(sizes[step * (sizes.size() - 1) / steps]));
    }
    numbers.push_back(static_cast<float4>(std::reduce(sizes.begin(), sizes.end())) /
                      static_cast<float4>(sizes.size()));
    add_slot(stats, STATISTIC_KIND_DECHIST, numbers);
}

void compute_tag_statistics(VacAttrStats& stats, AnalyzeAttrFetchFunc fetch, int rows) {
    const size_t target = pg::statistics_target(stats);
    CommonTags counter(target * kTagsPerTarget);
    std::vector<size_t> sizes;
    for (int row = 0; row < rows; ++row) {
        pg::check_for_interrupts();
        bool is_null = false;
        const Datum value = pg::call([&] { return fetch(&stats, row, &is_null); });
        if (!is_null) {
            const Detoasted content(value);
            const TagSet set(content.bytes());
            counter.add(set);
            sizes.push_back(set.size());
            content.release();
        }
    }
    if (const std::vector<CommonTags::Count> common = counter.most_common(); !common.empty()) {
        store_common_tags(stats, common, sizes.size());
    }
    if (!sizes.empty()) {
        store_sizes(stats, std::move(sizes), target);
    }
}

void compute_statistics(VacAttrStats* stats, AnalyzeAttrFetchFunc fetch, int rows, double total_rows) {
    auto* standard = static_cast<Standard*>(stats->extra_data);
    stats->extra_data = standard->extra_data;
    standard->compute(stats, fetch, rows, total_rows);
    stats->extra_data = standard;
    pg::enter([&] { compute_tag_statistics(*stats, fetch, rows); });
}

}  // namespace

TAGGING_FUNCTION(tagset_analyze) {
    auto* stats = reinterpret_cast<VacAttrStats*>(PG_GETARG_POINTER(0));
    if (!pg::call([&] { return std_typanalyze(stats); })) {
        PG_RETURN_BOOL(false);
    }
    void* memory = pg::call([] { return palloc(sizeof(Standard)); });
    stats->extra_data = new (memory) Standard{stats->compute_stats, stats->extra_data};
    stats->compute_stats = compute_statistics;
    PG_RETURN_BOOL(true);
}

}  // namespace tagging::types
