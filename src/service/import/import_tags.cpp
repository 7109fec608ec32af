#include "service/import/import_tags.h"

#include <algorithm>
#include <set>

#include "core/names/name.h"
#include "pg/parse.h"

namespace tagging {
namespace {

// The name says more than the slug does, if they are the same tag's.
TypedName name_to_create(std::string_view spelling) {
    const TypedName tag(tag_in(spelling));
    const std::optional<std::string_view> name = name_in(spelling);
    return name && slug_of(*name) == tag.slug ? TypedName(*name) : tag;
}

// Beside its tag's name and no spelling, `tag` is only the key that the view taggings gives.
std::optional<std::string> spelling_of_rows(const TagHead& root, std::string_view spelling) {
    if (spelling.ends_with('\0') && name_in(spelling) == root.name) {
        return std::nullopt;
    }
    return spelling_to_store(root, trim_name(typed_in(spelling)));
}

}  // namespace

ImportTags::ImportTags(Writer& writer, ImportPlan& plan)
    : writer_(writer), plan_(plan), roots_(plan.uses().size()), stored_spellings_(roots_.size()) {
    // The first use of an identity names its tag, and tags are locked in the order of their identities.
    std::vector<std::tuple<std::string, Arrival, uint32_t>> order;
    for (uint32_t spelling = 0; spelling < roots_.size(); ++spelling) {
        pg::check_for_interrupts();
        if (const ImportPlan::Use& use = plan.uses()[spelling]; use.rows > 0) {
            order.emplace_back(identity_of(slug_of(tag_in(plan.spellings()[spelling]))), use.first, spelling);
        }
    }
    std::ranges::sort(order);
    std::string_view drafted_identity;
    for (const auto& [identity, first_use, spelling] : order) {
        pg::check_for_interrupts();
        try {
            roots_[spelling] = &find_or_draft(spelling, drafted_identity);
        } catch (const Error& error) {
            if (!is_fault_of_input(error)) {
                throw;
            }
            refusals_.emplace(spelling, error);
        }
        if (Draft* draft = draft_for(spelling)) {
            drafted_identity = identity;
            // Any row may be the one to say so: that of a suggestion tells nothing of its tag.
            if (const ImportPlan::Use& use = plan.uses()[spelling]; use.first_hiding < draft->hidden_by) {
                draft->hidden_by = use.first_hiding;
                draft->tag.state = use.state;
            }
        }
    }
    if (writer.settings().trust_after > 0) {
        hold_for_review();
    }
}

const TagHead& ImportTags::find_or_draft(uint32_t spelling, std::string_view drafted_identity) {
    const std::string_view text = plan_.spellings()[spelling];
    const TypedName tag(tag_in(text));
    const TagHead* root =
        writer_.tenant().is_new ? nullptr : writer_.vocabulary().find(tag.identity, tag.spelling);
    if (root == nullptr && tag.identity == drafted_identity) {
        root = &drafts_.back().tag;
    }
    writer_.policy().check_name(tag, root);
    if (root != nullptr) {
        return *root;
    }
    const TypedName name = name_in(text) ? TypedName(*name_in(text)) : tag;
    writer_.policy().check_new_tag(tag);
    if (name_in(text)) {
        writer_.policy().check_not_blocked(name.identity, name.spelling);
    }
    TagHead& draft = drafts_.emplace_back(Draft{{}, spelling}).tag;
    draft.tenant = writer_.tenant().id;
    draft.id = -static_cast<TagId>(drafts_.size());
    draft.slug = tag.slug;
    draft.name = name.spelling;
    return draft;
}

ImportTags::Draft* ImportTags::draft_for(uint32_t spelling) {
    const TagHead* root = roots_[spelling];
    return root != nullptr && root->id < 0 ? &drafts_[-root->id - 1] : nullptr;
}

// Those who create tags earn trust row by row, as they would call by call.
void ImportTags::hold_for_review() {
    std::set<Actor> creators;
    for (const Draft& draft : drafts_) {
        creators.emplace(plan_.uses()[draft.spelling].first_actor);
    }
    creators.erase(std::nullopt);
    if (creators.empty()) {
        return;
    }
    pg::Sorter by_arrival = make_import_sorter();
    std::string packed;
    plan_.for_each_item([&](const ImportItem& item) {
        for (const ImportRow& row : item.rows) {
            if (row.has_tag() && roots_[row.spelling_number] != nullptr && creators.contains(row.actor)) {
                pack_item(packed, item.key, {&row, 1});
                const auto key = row.arrival().key();
                by_arrival.add({key.data(), key.size()}, packed);
            }
        }
    });
    const bool curates = has_right(Right::Curate, plan_.tenant());
    ImportItem item;
    for (by_arrival.rewind(); !by_arrival.done(); by_arrival.advance()) {
        unpack_item(by_arrival.current().value, item);
        const ImportRow& row = item.rows.front();
        Draft* draft = draft_for(row.spelling_number);
        const bool creates = draft != nullptr && row.arrival() == plan_.uses()[draft->spelling].first;
        const bool vouched = curates && row.state == GivenState::Active;
        if (creates && !vouched && draft->tag.state == TagState::Visible &&
            writer_.policy().reviews_new_tags(row.source, row.actor)) {
            draft->tag.state = TagState::Pending;
        }
        writer_.policy().credit(item.key, *roots_[row.spelling_number], row.tagging(writer_));
    }
    by_arrival.close();
}

int32_t ImportTags::longest_new_slug() const {
    size_t longest = 0;
    for (const Draft& draft : drafts_) {
        longest = std::max(longest, character_count(draft.tag.slug));
    }
    return static_cast<int32_t>(longest);
}

void ImportTags::create_drafts() {
    std::vector<TagId> created_ids;
    std::vector<std::pair<uint32_t, TagId>> named;
    for (const Draft& draft : drafts_) {
        pg::check_for_interrupts();
        const std::string_view text = plan_.spellings()[draft.spelling];
        Tag tag;
        tag.name = draft.tag.name;
        tag.state = draft.tag.state;
        tag.created_by = plan_.uses()[draft.spelling].first_actor;
        const auto [root, created] = writer_.find_or_create_tag(name_to_create(text), tag);
        created_ids.push_back(root.id);
        if (created && name_in(text)) {
            named.emplace_back(draft.spelling, root.id);
        }
    }
    std::vector<TagId> ids;
    for (const TagHead* root : roots_) {
        ids.push_back(root == nullptr ? 0 : root->id < 0 ? created_ids[-root->id - 1] : root->id);
    }
    drafts_.clear();
    pin_names(named);
    // Only now, since a new name makes the writer forget its tags.
    std::ranges::transform(ids, roots_.begin(),
                           [&](TagId id) { return id != 0 ? &writer_.vocabulary().tag(id) : nullptr; });
    for (uint32_t spelling = 0; spelling < roots_.size(); ++spelling) {
        if (roots_[spelling] != nullptr) {
            stored_spellings_[spelling] = spelling_of_rows(*roots_[spelling], plan_.spellings()[spelling]);
        }
    }
}

// A tag whose name has another identity than its slug, as upsert_tag can make, is reached by both.
void ImportTags::pin_names(const std::vector<std::pair<uint32_t, TagId>>& named) {
    std::vector<Name> pins;
    for (const auto& [spelling, tag] : named) {
        const TypedName name(name_in(plan_.spellings()[spelling]).value());
        if (compare_identities(name.slug, writer_.vocabulary().tag(tag).slug) == 0) {
            continue;
        }
        const std::string pin = spelling_key_of(name.spelling);
        const TagHead* other = writer_.vocabulary().find(name.identity, name.spelling);
        if (other == nullptr || (pin != other->slug && pin != spelling_key_of(other->name))) {
            pins.push_back({{}, 0, name.identity, pin, tag, std::string(name.spelling)});
        }
    }
    for (Name& pin : pins) {
        writer_.add_name(std::move(pin));
    }
}

void ImportTags::report_folded(ImportReport& report) {
    std::vector<std::pair<TagId, uint32_t>> uses;
    for (uint32_t spelling = 0; spelling < roots_.size(); ++spelling) {
        if (roots_[spelling] != nullptr) {
            uses.emplace_back(roots_[spelling]->id, spelling);
        }
    }
    std::ranges::sort(uses);
    for (auto next = uses.begin(); next != uses.end();) {
        pg::check_for_interrupts();
        const TagHead& root = *roots_[next->second];
        RowsBySpelling rows;
        for (; next != uses.end() && next->first == root.id; ++next) {
            rows[trim_name(tag_in(plan_.spellings()[next->second]))] += plan_.uses()[next->second].rows;
        }
        if (rows.size() > 1) {
            report.note_folded(plan_.tenant(), root.slug, rows);
        }
    }
}

void ImportTags::apply(const ImportRow& row, ItemEdit& edit) {
    edit.check(row.placement);
    const GivenValues& values = values_in(row.fields);
    if (row.has_tag()) {
        const TagHead* root = roots_[row.spelling_number];
        if (root == nullptr) {
            throw Error(refusals_.at(row.spelling_number));
        }
        if (row.hides_tag() && root->state == TagState::Visible) {
            throw refusal_by("not_hidden", {root->name},
                             concat("tag ", in_quotes(root->slug), " is not hidden in this tenant"),
                             "The row would show to everyone, though its state says otherwise.",
                             "Hide the tag with tagging.hide_tag, or import the row as active.");
        }
        Tagging tagging = row.tagging(writer_);
        tagging.spelling = stored_spellings_[row.spelling_number];
        edit.add(*root, std::move(tagging), Repeat::SameActor);
    }
    edit.place(row.placement);
    set_values(edit, values);
}

// The rows of an item mostly repeat its fields.
const GivenValues& ImportTags::values_in(std::string_view json) {
    if (json != last_json_) {
        GivenValues values;
        if (!json.empty()) {
            scratch_.run([&] {
                const pg::Json object = pg::Json::of({pg::parse_value(JSONBOID, json)});
                if (object.kind() != pg::Json::Kind::Null) {
                    values = given_values(writer_, object);
                }
            });
        }
        last_values_ = std::move(values);
        last_json_ = json;
    }
    return last_values_;
}

}  // namespace tagging
