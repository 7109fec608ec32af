#include "service/import/import_states.h"

#include <algorithm>
#include <set>

namespace tagging {
namespace {

struct TagRow {
    const ImportRow* row;
    uint32_t item;
    const TypedName* name;
};

std::vector<TagRow> uses_in_order(const ImportSource& source, const ImportTenant& tenant,
                                  const std::vector<const TypedName*>& names) {
    std::vector<TagRow> uses;
    for (uint32_t item = 0; item < tenant.items.size(); ++item) {
        pg::check_for_interrupts();
        for (uint32_t next = tenant.items[item].first_read; next != kNone;) {
            const ImportRow& row = source.rows[next];
            if (row.spelling != kNone && names[row.spelling] != nullptr) {
                uses.push_back({&row, item, names[row.spelling]});
            }
            next = row.next_of_item;
        }
    }
    std::ranges::sort(uses, {},
                      [](const TagRow& use) { return std::pair(use.row->added_at, use.row->number); });
    return uses;
}

// An actor earns trust row by row, as they would call by call.
void hold_for_review(Writer& writer, const ImportTenant& tenant, const std::vector<TagRow>& uses,
                     TextMap<TagState>& states) {
    struct Newcomer {
        size_t needs;
        std::set<std::pair<uint32_t, std::string_view>> accepted;
    };
    std::vector<std::optional<Newcomer>> newcomers(tenant.actors.size());
    const bool curates = has_right(Right::Curate, writer.tenant().name);
    for (const auto& [row, item, name] : uses) {
        pg::check_for_interrupts();
        Newcomer* untrusted = nullptr;
        if (row->actor != kNone) {
            std::optional<Newcomer>& actor = newcomers[row->actor];
            if (!actor) {
                const int64_t needs =
                    writer.policy().taggings_until_trusted(Source::User, tenant.actors[row->actor]);
                actor = Newcomer{static_cast<size_t>(needs), {}};
            }
            untrusted = actor->accepted.size() < actor->needs ? &*actor : nullptr;
        }
        auto state = states.find(name->identity);
        const TagHead* root = state == states.end() || untrusted != nullptr
                                  ? writer.vocabulary().find(name->identity, name->spelling)
                                  : nullptr;
        if (state == states.end()) {
            const bool vouched = row->source != Source::User || (curates && row->state == GivenState::Active);
            state = states
                        .emplace(name->identity,
                                 untrusted != nullptr && !vouched ? TagState::Pending : TagState::Visible)
                        .first;
        }
        if (untrusted != nullptr && (root != nullptr ? root->state : state->second) == TagState::Visible) {
            untrusted->accepted.emplace(item, name->identity);
        }
    }
}

}  // namespace

TextMap<TagState> states_of_new_tags(Writer& writer, const ImportSource& source, const ImportTenant& tenant,
                                     const std::vector<const TypedName*>& names) {
    TextMap<TagState> states;
    const bool reviews = writer.settings().trust_after > 0;
    if (!reviews && !tenant.moderates) {
        return states;
    }
    // Any row may be the one to say so: that of a suggestion tells nothing of its tag.
    const std::vector<TagRow> uses = uses_in_order(source, tenant, names);
    for (const auto& [row, item, name] : uses) {
        if (row->state == GivenState::Hidden || row->state == GivenState::Pending) {
            states.emplace(name->identity,
                           row->state == GivenState::Hidden ? TagState::Hidden : TagState::Pending);
        }
    }
    if (reviews) {
        hold_for_review(writer, tenant, uses, states);
    }
    return states;
}

}  // namespace tagging
