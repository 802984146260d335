#include "app/parameter_options.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/words.hpp"

namespace lucerna {

void ParameterOptions::declare_keys(Command& command, const std::string& name, const std::string& help) {
    command.words(name, "KEY[=START]", help, keys_);
    command.list("--step", "KEY=SIZE", "Of the finite differences of a key that moves the light's path", steps_);
}

void ParameterOptions::declare_constraints(Command& command) {
    command.list("--bounds", "KEY=LOW:HIGH", "Of a free key; either may be left empty", bounds_);
    command.list("--prior", "KEY=MEAN:SIGMA", "What is known of a free key already", priors_);
}

std::vector<Parameter> ParameterOptions::parameters() const {
    std::vector<Parameter> all;
    std::vector<std::string> names;
    for (const std::string& text : keys_) {
        const std::size_t equals = text.find('=');
        Parameter& parameter = all.emplace_back(std::string(trim(text.substr(0, equals))));
        if (equals != std::string::npos) parameter.start = parse_real(text.substr(equals + 1));
        names.push_back(parameter.key);
    }
    // Calls `take(parameter, numbers)`, where a number that is left out is absent.
    const auto for_each = [&](const char* option, const std::vector<std::string>& texts, std::size_t count,
                              const auto& take) {
        for (const std::string& text : texts) {
            const std::size_t equals = text.find('=');
            const std::string key(trim(text.substr(0, equals)));
            const auto found = std::ranges::find(all, key, &Parameter::key);
            if (found == all.end())
                throw InputError("{}: {} is not among the keys; {}", option, key, suggest(key, names));
            std::vector<std::optional<double>> numbers;
            for (const std::string& part : split_list(equals == std::string::npos ? "" : text.substr(equals + 1), ':'))
                numbers.push_back(part.empty() ? std::nullopt : std::optional(parse_real(part)));
            if (numbers.size() != count || !take(*found, numbers))
                throw InputError("{}: '{}' lacks a number; write {}={}", option, text, key,
                                 count == 1 ? "0.1" : "0.8:1.2");
        }
    };
    for_each("--step", steps_, 1,
             [](Parameter& to, const auto& numbers) { return (to.step = numbers[0]).has_value(); });
    for_each("--bounds", bounds_, 2, [](Parameter& to, const auto& numbers) {
        to.low = numbers[0];
        to.high = numbers[1];
        return true;
    });
    for_each("--prior", priors_, 2, [](Parameter& to, const auto& numbers) {
        if (numbers[0] && numbers[1]) to.prior = std::array{*numbers[0], *numbers[1]};
        return to.prior.has_value();
    });
    return all;
}

}  // namespace lucerna
