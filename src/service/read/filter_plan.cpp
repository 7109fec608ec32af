#include "service/read/filter_plan.h"

#include "service/fields/words.h"

extern "C" {
#include <utils/fmgrprotos.h>
}

namespace tagging {
namespace {

ItemTest as_test(Conjunction conjunction) {
    std::vector<ItemTest> tests;
    for (ItemSet& set : conjunction.required) {
        tests.push_back(is_in(std::move(set)));
    }
    for (ItemSet& set : conjunction.excluded) {
        tests.push_back(negation_of(is_in(std::move(set))));
    }
    std::ranges::move(conjunction.tests, std::back_inserter(tests));
    return all_of(std::move(tests));
}

ItemTest phrase_test(Reader& reader, FieldId field, Datum tsquery) {
    return test_of([&reader, field, tsquery](ItemNumber item) {
        pg::check_for_interrupts();
        const std::optional<FieldValue> words = value_in(reader.items.item(item).packed_values, field);
        if (!words) {
            return false;
        }
        const Datum tsvector = tsvector_of(words->text);
        return pg::call([&] {
            const bool matches = DatumGetBool(DirectFunctionCall2(ts_match_vq, tsvector, tsquery));
            pfree(DatumGetPointer(tsvector));
            return matches;
        });
    });
}

}  // namespace

void Conjunction::add(const Conjunction& other) {
    required.insert(required.end(), other.required.begin(), other.required.end());
    excluded.insert(excluded.end(), other.excluded.begin(), other.excluded.end());
    tests.insert(tests.end(), other.tests.begin(), other.tests.end());
}

void Conjunction::add_negation_of(Conjunction other) {
    if (!other.tests.empty()) {
        tests.push_back(negation_of(as_test(std::move(other))));
    } else if (other.required.empty()) {
        required.push_back(union_of(std::move(other.excluded)));
    } else {
        excluded.push_back(intersection_of(std::move(other.required), std::move(other.excluded)));
    }
}

Conjunction plan_filter(Reader& reader, const Filter& filter) {
    pg::check_for_interrupts();
    FieldReader& fields = reader.index.fields();
    Conjunction plan;
    Conjunction none_of;
    switch (filter.kind) {
        case Filter::Kind::All:
            for (const Filter& part : filter.parts) {
                plan.add(plan_filter(reader, part));
            }
            break;
        case Filter::Kind::Any:
            for (const Filter& part : filter.parts) {
                none_of.add_negation_of(plan_filter(reader, part));
            }
            plan.add_negation_of(std::move(none_of));
            break;
        case Filter::Kind::Not:
            plan.add_negation_of(plan_filter(reader, filter.parts.front()));
            break;
        case Filter::Kind::IsSet:
            if (filter.field != kCreatedAtField) {
                plan.required.push_back(fields.items_with(filter.field));
            }
            break;
        case Filter::Kind::Numbers:
            if (std::optional<ItemSet> few = fields.few_items_in(filter.field, filter.numbers)) {
                plan.required.push_back(std::move(*few));
            } else {
                plan.tests.push_back(fields.test_for(filter.field, filter.numbers));
            }
            break;
        case Filter::Kind::Texts:
            plan.required.push_back(fields.items_with_any(filter.field, filter.texts));
            break;
        case Filter::Kind::Between:
            plan.required.push_back(fields.items_in(filter.field, filter.between));
            break;
        case Filter::Kind::Phrase:
            plan.tests.push_back(phrase_test(reader, filter.field, filter.tsquery));
            break;
    }
    return plan;
}

Conjunction plan_equality(Reader& reader, FieldId field, int64_t value) {
    return plan_filter(reader, {.kind = Filter::Kind::Numbers, .field = field, .numbers = {{value, value}}});
}

}  // namespace tagging
