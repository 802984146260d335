// [define], whose keys are the names of the GDML file's constants.
#include <algorithm>

#include "setup/sections/sections.hpp"

namespace lucerna {

void describe_defines(Keys& keys, std::vector<Replacement>& defines) {
    Value written{defines.empty() ? Value::Type::absent : Value::Type::table};
    for (const Replacement& define : defines)
        written.add(define.name, define.number ? number_value(*define.number) : text_value(define.expression));
    const Value* section = keys.exchange("define", std::move(written));
    if (section == nullptr) return;
    keys.read_within("define", *section, [&](Keys& names) {
        for (const Value& entry : section->items) {
            Replacement define{.name = entry.key, .origin = entry.place};
            if (entry.is(Value::Type::text) || (entry.unquoted && !entry.is(Value::Type::number))) {
                names.text(entry.key, define.expression);
                if (define.expression.empty()) names.fail(entry.key, R"(is empty; give a number, or "2*cm")");
            } else {
                names.number(entry.key, define.number);
            }
            const auto old = std::ranges::find(defines, define.name, &Replacement::name);
            (old != defines.end() ? *old : defines.emplace_back()) = std::move(define);
        }
    });
}

}  // namespace lucerna
