#include "service/import/import_tags.h"

#include <algorithm>

#include "core/names/name.h"
#include "service/import/import_states.h"
#include "service/moderation/review.h"

namespace tagging {
namespace {

struct Spelling {
    uint32_t number;
    Arrival first_use;
    TypedName tag;
    std::optional<TypedName> name;
    TagId root = 0;
    bool created = false;
};

Spelling parse_spelling(const ImportTenant& tenant, uint32_t number) {
    const std::string_view both = tenant.spellings[number];
    const std::string_view tag = tag_in(both);
    Spelling spelling{number, tenant.first_uses[number], TypedName(tag), {}};
    if (tag.size() < both.size()) {
        spelling.name.emplace(both.substr(tag.size() + 1));
    }
    return spelling;
}

Tag draft_for(const Spelling& spelling, const ImportRow& row, const ImportTenant& tenant, TagState state) {
    Tag draft;
    draft.name = spelling.name ? spelling.name->spelling : "";
    draft.state = state;
    if (row.actor != kNone) {
        draft.created_by = tenant.actors[row.actor];
    }
    return draft;
}

// A tag whose name has another identity than its slug, as upsert_tag can make, is reached by both.
void pin_names(Writer& writer, const std::vector<Spelling>& spellings) {
    std::vector<Name> pins;
    for (const Spelling& spelling : spellings) {
        if (!spelling.created || !spelling.name || spelling.name->identity == spelling.tag.identity) {
            continue;
        }
        const TypedName& name = *spelling.name;
        const std::string pin = spelling_key_of(name.spelling);
        const TagHead* other = writer.vocabulary().find(name.identity, name.spelling);
        if (other == nullptr || (pin != other->slug && pin != spelling_key_of(other->name))) {
            pins.push_back({{}, 0, name.identity, pin, spelling.root, std::string(name.spelling)});
        }
    }
    for (Name& pin : pins) {
        writer.add_name(std::move(pin));
    }
}

void report_folded(Writer& writer, std::vector<Spelling>& spellings, ImportReport& report) {
    std::ranges::sort(spellings, {},
                      [](const Spelling& one) { return std::pair(one.root, one.tag.spelling); });
    std::vector<std::string_view> of_root;
    for (auto next = spellings.begin(); next != spellings.end(); of_root.clear()) {
        const TagId root = next->root;
        for (; next != spellings.end() && next->root == root; ++next) {
            if (of_root.empty() || of_root.back() != next->tag.spelling) {
                of_root.push_back(next->tag.spelling);
            }
        }
        if (root != 0 && of_root.size() > 1) {
            report.note_folded(writer.tenant().name, writer.vocabulary().tag(root).slug, of_root);
        }
    }
}

}  // namespace

std::string_view tag_in(std::string_view spelling) {
    return spelling.substr(0, spelling.find('\0'));
}

std::vector<ImportedTag> import_tags(Writer& writer, const ImportSource& source, const ImportTenant& tenant,
                                     ImportReport& report) {
    std::vector<ImportedTag> tags(tenant.spellings.size());
    std::vector<Spelling> spellings;
    for (uint32_t number = 0; number < tags.size(); ++number) {
        pg::check_for_interrupts();
        if (tenant.first_uses[number] != kNever) {
            spellings.push_back(parse_spelling(tenant, number));
        }
    }
    std::ranges::sort(spellings, {},
                      [](const Spelling& one) { return std::tie(one.tag.identity, one.first_use); });
    std::vector<const TypedName*> names(tags.size());
    for (const Spelling& spelling : spellings) {
        names[spelling.number] = &spelling.tag;
    }
    const TextMap<TagState> states = states_of_new_tags(writer, source, tenant, names);
    for (Spelling& spelling : spellings) {
        pg::check_for_interrupts();
        try {
            const TagHead* existing = writer.vocabulary().find(spelling.tag.identity, spelling.tag.spelling);
            writer.policy().check_name(spelling.tag, existing);
            // The name says more than the slug does, if they are the same tag's.
            const bool by_name =
                spelling.name && spelling.name->slug == spelling.tag.slug && existing == nullptr;
            if (spelling.name && existing == nullptr) {
                writer.policy().check_not_blocked(spelling.name->identity, spelling.name->spelling);
            }
            const auto state = states.find(spelling.tag.identity);
            const Tag draft = draft_for(spelling, source.rows[spelling.first_use.row], tenant,
                                        state != states.end() ? state->second : TagState::Visible);
            const auto [root, created] =
                existing != nullptr ? Writer::Found{*existing, false}
                                    : writer.create_tag(by_name ? *spelling.name : spelling.tag, draft);
            spelling.root = root.id;
            spelling.created = created;
            if (created && root.state == TagState::Pending) {
                emit_queued(writer, root.id, draft.created_by);
            }
        } catch (const Error& error) {
            // Any other error may have left the server's state half changed.
            if (!is_fault_of_input(error)) {
                throw;
            }
            tags[spelling.number].error = std::make_unique<Error>(error);
        }
    }
    pin_names(writer, spellings);
    report_folded(writer, spellings, report);
    for (const Spelling& spelling : spellings) {
        if (spelling.root != 0) {
            tags[spelling.number].root = writer.vocabulary().tag(spelling.root);
        }
    }
    return tags;
}

}  // namespace tagging
