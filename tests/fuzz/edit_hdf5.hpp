// Makes files that are sound as HDF5 and wrong in their content. Changed bytes would test the HDF5 library, and seldom
// reach Lucerna's readers.
#pragma once

#include <filesystem>
#include <string_view>

namespace lucerna::fuzz {

/// Every eight bytes of `edits` remove or change a dataset or an attribute of the file.
void edit_hdf5(const std::filesystem::path& file, std::string_view edits);

}  // namespace lucerna::fuzz
