#include "service/import/vocabulary_plan.h"

#include <algorithm>

#include "service/vocabulary/names.h"

namespace tagging {
namespace {

// Resolving a name reads all those of its identity.
constexpr size_t kMaxNamesOfIdentity = 100;

// Of two names with equal use, the shorter is the plainer.
auto rank_of(int64_t uses, std::string_view spelling) {
    return std::tuple(~uses, spelling.size(), spelling);
}

// Until the synonyms are linked, they have no target either.
bool is_tag(const PlannedName& planned) {
    return planned.row != nullptr ? planned.row->synonym_of.empty() : planned.target == nullptr;
}

[[noreturn]] void fail_on_second_target(const VocabularyRow& row, PlannedName& first) {
    if (first.target == nullptr) {
        throw Error(sqlstate::kTaken, concat("synonym ", in_quotes(row.tag), " is a tag too"),
                    "The tag is kept. Leave its row out, or merge it with tagging.merge_tags.");
    }
    throw Error(sqlstate::kTaken, concat("synonym ", in_quotes(row.tag), " has more than one target"),
                concat("It leads to ", in_quotes(first.target->name.spelling), "."));
}

}  // namespace

void fail_on_dropped_target(std::string_view synonym) {
    throw Error(sqlstate::kAgainstPolicy,
                concat("synonym ", in_quotes(synonym), " leads to a name that was refused"));
}

VocabularyPlan::VocabularyPlan(Writer& writer, std::vector<VocabularyRow>& rows, ImportReport& report)
    : writer_(writer), report_(report) {
    std::ranges::sort(rows, {}, [](const VocabularyRow& row) {
        pg::check_for_interrupts();
        return std::tuple(!row.synonym_of.empty(), rank_of(row.uses, row.tag), !row.description, !row.color,
                          std::tie(row.description, row.color));
    });
    auto row = rows.begin();
    for (; row != rows.end() && row->synonym_of.empty(); ++row) {
        passes(&*row, [&] { add_tag(*row); });
    }
    add_synonyms({row, rows.end()});
    for (auto& [identity, names] : by_identity_) {
        std::erase_if(names, [](const PlannedName* one) { return one->is_dropped; });
        std::ranges::sort(names, {}, [](const PlannedName* one) {
            return std::tuple(~one->uses, one->target != nullptr, one->row == nullptr,
                              rank_of(0, one->name.spelling));
        });
    }
}

bool VocabularyPlan::passes(const VocabularyRow* row, const std::function<void()>& check) {
    pg::check_for_interrupts();
    try {
        check();
        return true;
    } catch (const Error& error) {
        if (row != nullptr) {
            const auto target =
                row->synonym_of.empty() ? std::nullopt : std::optional<std::string_view>(row->synonym_of);
            report_.reject({row->number, writer_.tenant().name, {}, row->tag, target}, error);
        } else if (!is_fault_of_row(error)) {
            throw;
        }
        return false;
    }
}

bool VocabularyPlan::passes(PlannedName& planned, const std::function<void()>& check) {
    const bool passed = passes(planned.is_reported ? nullptr : planned.row, check);
    if (!passed) {
        planned.is_reported = true;
        for (const VocabularyRow* repeat : std::exchange(planned.repeats, {})) {
            passes(repeat, check);
        }
    }
    return passed;
}

void VocabularyPlan::check_can_be_tag(const TypedName& name) {
    const auto length = static_cast<int32_t>(character_count(name.slug));
    const bool is_long = length > writer_.settings().max_tag_length;
    if ((is_long || writer_.tenant().has_rules) && writer_.vocabulary().find(name) == nullptr) {
        if (is_long) {
            report_.note_need("max_tag_length", length, kMaxSlugCharacters);
        }
        writer_.policy().check_new_tag(name);
    }
}

PlannedName& VocabularyPlan::add(TypedName name, const VocabularyRow* row) {
    PlannedName& added =
        names_.emplace_back(PlannedName{std::move(name), row, row != nullptr ? row->uses : 0});
    std::vector<PlannedName*>& alike = by_identity_[added.name.identity];
    if (alike.size() == kMaxNamesOfIdentity) {
        const std::string identity = added.name.identity;
        names_.pop_back();
        throw Error(sqlstate::kPastLimit, concat("too many names have the identity ", in_quotes(identity)),
                    concat("An import keeps up to ", kMaxNamesOfIdentity, " apart."));
    }
    alike.push_back(&added);
    by_key_.emplace(spelling_key_of(added.name.spelling), &added);
    return added;
}

PlannedName* VocabularyPlan::find(std::string_view spelling) {
    const auto found = by_key_.find(spelling_key_of(spelling));
    return found != by_key_.end() ? found->second : nullptr;
}

bool VocabularyPlan::is_stored(const TypedName& name) {
    const std::optional<Name> row = name_serving(writer_, name);
    return row && is_spelled_as(writer_, *row, name);
}

// A chain ends at a name that the tenant has, since no row can send that elsewhere.
PlannedName* VocabularyPlan::find_target(const TypedName& name) {
    PlannedName* listed = find(name.spelling);
    if (listed == nullptr || listed->row == nullptr || is_tag(*listed) || !is_stored(name)) {
        return listed;
    }
    listed->stored = listed->stored != nullptr ? listed->stored : &add(name, nullptr);
    return listed->stored;
}

// A target may be another spelling of a listed tag, unless the tenant has a name that is spelled so.
PlannedName* VocabularyPlan::find_alike_tag(const TypedName& name) {
    const auto alike = by_identity_.find(name.identity);
    if (alike == by_identity_.end() || is_stored(name)) {
        return nullptr;
    }
    PlannedName* best = nullptr;
    for (PlannedName* one : alike->second) {
        if (is_tag(*one) &&
            (best == nullptr || (one->name.slug == name.slug && best->name.slug != name.slug))) {
            best = one;
        }
    }
    return best;
}

// As a synonym of the tag that it is another spelling of, so that no pin takes it; or else as a tag.
PlannedName& VocabularyPlan::add_target(const TypedName& name, PlannedName* tag) {
    if (tag == nullptr) {
        check_can_be_tag(name);
    }
    PlannedName& added = add(name, nullptr);
    added.target = tag;
    return added;
}

void VocabularyPlan::add_tag(const VocabularyRow& row) {
    PlannedName* first = find(row.tag);
    if (first == nullptr) {
        TypedName name(row.tag);
        check_can_be_tag(name);
        add(std::move(name), &row);
    } else if (first->row->tag != row.tag) {
        throw Error(
            sqlstate::kTaken,
            concat("tag ", in_quotes(row.tag), " cannot be kept apart from ", in_quotes(first->row->tag)),
            "They differ only in letter case, width or white space.");
    } else if ((row.description && row.description != first->row->description) ||
               (row.color && row.color != first->row->color)) {
        throw Error(sqlstate::kTaken,
                    concat("tag ", in_quotes(row.tag), " has more than one description or color"));
    } else {
        first->repeats.push_back(&row);
    }
}

void VocabularyPlan::add_synonyms(std::span<VocabularyRow> rows) {
    // Of a synonym's rows with equal use, the one with the most used target is followed.
    std::vector<std::pair<const VocabularyRow*, int64_t>> ranked;
    for (const VocabularyRow& row : rows) {
        const PlannedName* target = find(row.synonym_of);
        ranked.emplace_back(&row, target != nullptr ? target->uses : -1);
    }
    std::ranges::sort(ranked, {}, [](const auto& one) {
        return std::tuple(~one.first->uses, rank_of(one.second, one.first->synonym_of),
                          rank_of(0, one.first->tag));
    });

    std::vector<PlannedName*> synonyms;
    std::vector<const VocabularyRow*> repeats;
    for (const auto& next : ranked) {
        const VocabularyRow* row = next.first;
        passes(row, [&] {
            if (find(row->tag) != nullptr) {
                repeats.push_back(row);
            } else {
                synonyms.push_back(&add(TypedName(row->tag), row));
            }
        });
    }
    for (PlannedName* synonym : synonyms) {
        synonym->is_dropped = !passes(*synonym, [&] {
            const TypedName target(synonym->row->synonym_of);
            PlannedName* listed = find_target(target);
            synonym->target = listed != nullptr ? listed : &add_target(target, find_alike_tag(target));
        });
    }
    for (PlannedName* synonym : synonyms) {
        follow_chain(*synonym);
    }
    for (const VocabularyRow* row : repeats) {
        passes(row, [&] {
            PlannedName& first = *find(row->tag);
            const TypedName target_name(row->synonym_of);
            PlannedName* listed = find_target(target_name);
            PlannedName* target = listed != nullptr ? listed : find_alike_tag(target_name);
            if (first.is_dropped) {
                fail_on_dropped_target(row->tag);
            }
            if (target == nullptr || &target->destination() != &first.destination()) {
                fail_on_second_target(*row, first);
            }
            if (listed == nullptr) {
                add_target(target_name, target);
            }
            first.repeats.push_back(row);
        });
    }
}

// Points each synonym on the way at the chain's end, so that none is passed twice.
void VocabularyPlan::follow_chain(PlannedName& start) {
    std::vector<PlannedName*> chain;
    std::unordered_map<PlannedName*, size_t> places;
    PlannedName* end = &start;
    for (; end->target != nullptr && places.emplace(end, chain.size()).second; end = end->target) {
        pg::check_for_interrupts();
        chain.push_back(end);
    }
    if (end->target != nullptr) {
        end = &break_cycle(std::span(chain).subspan(places[end]));
    }
    for (PlannedName* synonym : chain) {
        if (synonym != end) {
            synonym->target = end;
            synonym->is_dropped = end->is_dropped;
            if (end->is_dropped) {
                passes(*synonym, [&] { fail_on_dropped_target(synonym->name.spelling); });
            }
        }
    }
}

// The most used name becomes the tag.
PlannedName& VocabularyPlan::break_cycle(std::span<PlannedName*> cycle) {
    PlannedName& tag = *std::ranges::min(
        cycle, {}, [](const PlannedName* one) { return rank_of(one->uses, one->name.spelling); });
    tag.target = nullptr;
    tag.is_dropped = !passes(tag, [&] { check_can_be_tag(tag.name); });
    if (cycle.size() > 1) {
        passes(tag, [&] {
            throw Error(sqlstate::kAgainstPolicy,
                        concat("synonym ", in_quotes(tag.name.spelling), " leads back to itself"),
                        "It became the tag of the other names in the cycle.");
        });
    }
    return tag;
}

}  // namespace tagging
