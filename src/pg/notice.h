// Messages that end nothing.
#pragma once

#include "pg/bridge.h"

namespace tagging::pg {

// With no statement or context attached.
inline void notice(const std::string& message) {
    call([&] {
        ereport(NOTICE, errmsg_internal("%s", message.c_str()), errhidestmt(true), errhidecontext(true));
    });
}

inline void warning(const Error& error) {
    call([&] {
        ereport(WARNING, errcode(errcode_of(error.state)), errmsg_internal("%s", error.message.c_str()),
                errdetail_internal("%s", error.detail.c_str()));
    });
}

}  // namespace tagging::pg
