// SCIP's return codes and messages, turned into exceptions.
#pragma once

#include <scip/scip.h>
#include <scip/scipdefplugins.h>

#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "hgnn/core/error.hpp"

namespace hgnn::detail {

/// Keeps the error messages that SCIP gives on this thread during a scope. SCIP has one printer of
/// errors for the whole process, so ours still prints those that arise outside such a scope.
class ScipErrors {
public:
    ScipErrors() : outer_(std::exchange(current(), this)) {
        static std::once_flag installed;
        std::call_once(installed, [] { SCIPmessageSetErrorPrinting(print, nullptr); });
    }
    ScipErrors(const ScipErrors&) = delete;
    ScipErrors& operator=(const ScipErrors&) = delete;
    ~ScipErrors() { current() = outer_; }

    /// The first message, which is the cause; the later ones trace SCIP's calls.
    [[nodiscard]] std::string cause(SCIP_RETCODE code) const {
        const std::string label = "ERROR: ";
        const auto start = text_.find(label);
        if (start == std::string::npos) {
            return concat("return code ", int{code});
        }
        return text_.substr(start + label.size(), text_.find('\n', start) - start - label.size());
    }

private:
    static ScipErrors*& current() {
        thread_local ScipErrors* innermost = nullptr;
        return innermost;
    }

    static void print(void* /*data*/, FILE* file, const char* message) noexcept {
        if (message != nullptr && current() != nullptr) {
            current()->text_ += message;
        } else if (message != nullptr) {
            std::fputs(message, file != nullptr ? file : stderr);
        }
    }

    ScipErrors* outer_;
    std::string text_;
};

inline void check(SCIP_RETCODE code) {
    require<Error>(code == SCIP_OKAY, "a call of SCIP failed with return code ", int{code});
}

struct FreeScip {
    void operator()(SCIP* scip) const { static_cast<void>(SCIPfree(&scip)); }
};
using ScipHandle = std::unique_ptr<SCIP, FreeScip>;

/// With the default plugins. It prints nothing, and leaves Ctrl-C to the program.
inline ScipHandle make_scip() {
    SCIP* scip = nullptr;
    check(SCIPcreate(&scip));
    ScipHandle handle(scip);
    SCIPsetMessagehdlrQuiet(scip, TRUE);
    check(SCIPincludeDefaultPlugins(scip));
    check(SCIPsetBoolParam(scip, "misc/catchctrlc", FALSE));
    return handle;
}

}  // namespace hgnn::detail
