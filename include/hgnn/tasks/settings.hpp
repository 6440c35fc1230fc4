// The settings that plan_run and train_trials take by name, each declared once. The command's flags
// and their help come from this list.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hgnn/models/registry.hpp"

namespace hgnn {

struct Setting {
    /// `off` is a switch that sets false, and `size` a number of bytes.
    enum class Type : std::uint8_t { on, off, integer, real, size, text, list };

    std::string name{};
    Type type = Type::on;
    std::string help{};
    std::string usual{};                 ///< for people: its default, or each model's
    std::vector<std::string> choices{};  ///< if there are any, it is one of them
    std::string flag{};                  ///< as the command spells it
    std::string group{};  ///< "Model", "Training", "Split", "Relations" or "JUST embedding"
};

std::vector<Setting> all_settings(const Registry& models = built_in_models());

/// The names that the setting `model` takes. "just" is "logistic" on a JUST embedding alone.
std::vector<std::string> model_names(const Registry& models = built_in_models());

}  // namespace hgnn

#ifndef HGNN_COMPILED
#include "hgnn/tasks/settings-inl.hpp"
#endif
