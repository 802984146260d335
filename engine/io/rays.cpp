#include "io/rays.hpp"

#include "core/error.hpp"
#include "io/number_table.hpp"

namespace lucerna {

std::vector<Ray> read_rays(const std::filesystem::path& file) {
    const NumberTable table(file);
    const std::vector<std::size_t> columns = table.require({"x", "y", "z", "dx", "dy", "dz"});
    const DVec3 scale{table.factor_to(columns[0], "mm"), table.factor_to(columns[1], "mm"),
                      table.factor_to(columns[2], "mm")};
    std::vector<Ray> rays(table.rows());
    for (std::size_t row = 0; row < rays.size(); ++row) {
        Ray& ray = rays[row];
        for (int axis = 0; axis < 3; ++axis) {
            ray.origin[axis] = scale[axis] * table.number(row, columns[axis]);
            ray.direction[axis] = table.number(row, columns[3 + axis]);
        }
        if (max_abs(ray.direction) == 0)
            throw InputError("{}: the direction is zero; give dx, dy or dz a value", table.place(row));
        if (max_abs(ray.origin) > kLargestCoordinate)
            throw InputError("{}: the origin is beyond any world; positions are in mm", table.place(row));
        ray.direction = normalize(ray.direction / max_abs(ray.direction));
    }
    return rays;
}

}  // namespace lucerna
