// The options that name the parameters of derivatives and fits.
#pragma once

#include "app/command.hpp"
#include "lucerna/fit.hpp"

namespace lucerna {

class ParameterOptions {
public:
    /// The option of that name, and --step.
    void declare_keys(Command& command, const std::string& name, const std::string& help);
    /// --bounds and --prior.
    void declare_constraints(Command& command);

    /// Throws InputError.
    std::vector<Parameter> parameters() const;

private:
    std::vector<std::string> keys_, steps_, bounds_, priors_;
};

}  // namespace lucerna
