#include "core/names/case_folding.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"

namespace tagging {
namespace {

// A black flag and invisible letters that spell the region: without them the three would be one.
constexpr std::string_view kBlackFlag = "\U0001F3F4";
constexpr std::array<std::string_view, 3> kRegionalFlags = {
    "\U0001F3F4\U000E0067\U000E0062\U000E0065\U000E006E\U000E0067\U000E007F",  // England
    "\U0001F3F4\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",  // Scotland
    "\U0001F3F4\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F",  // Wales
};

void append_normalized(const icu::Normalizer2* (*instance)(UErrorCode&), std::string_view text,
                       std::string& out) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* normalizer = instance(status);
    if (U_SUCCESS(status)) {
        icu::StringByteSink<std::string> sink(&out);
        normalizer->normalizeUTF8(0, {text.data(), static_cast<int32_t>(text.size())}, sink, nullptr, status);
    }
    if (U_FAILURE(status)) {
        throw Error(status == U_MEMORY_ALLOCATION_ERROR ? sqlstate::kOutOfMemory : sqlstate::kInternal,
                    concat("could not normalize a tag name: ", u_errorName(status)));
    }
}

void append_folded(std::string_view text, std::string& out) {
    // Without NFD first, an iota subscript turns into a letter before the accents around it are in order.
    append_normalized(icu::Normalizer2::getNFKCCasefoldInstance, decompose(text), out);
}

}  // namespace

std::string decompose(std::string_view text) {
    std::string decomposed;
    append_normalized(icu::Normalizer2::getNFDInstance, text, decomposed);
    return decomposed;
}

std::string decompose_fully(std::string_view text) {
    std::string decomposed;
    append_normalized(icu::Normalizer2::getNFKDInstance, text, decomposed);
    return decomposed;
}

std::string fold(std::string_view text) {
    std::string folded;
    if (is_ascii(text)) {
        folded = text;
        std::ranges::transform(folded, folded.begin(), ascii_lower);
        return folded;
    }
    size_t done = 0;
    for (size_t at = text.find(kBlackFlag); at != std::string_view::npos;
         at = text.find(kBlackFlag, at + 1)) {
        for (const std::string_view flag : kRegionalFlags) {
            if (text.substr(at).starts_with(flag)) {
                append_folded(text.substr(done, at - done), folded);
                folded += flag;
                done = at + flag.size();
            }
        }
    }
    append_folded(text.substr(done), folded);
    return folded;
}

}  // namespace tagging
