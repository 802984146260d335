# Runs at install time: puts the whole installed Lucerna beside the module.
execute_process(COMMAND "${root}/.env/bin/cmake" --install "${root}/build" --prefix "${CMAKE_INSTALL_PREFIX}" --strip
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)

# Python may have loaded the system's C++ library already, which can be older than ours. So ours gets another name.
set(libraries "${CMAKE_INSTALL_PREFIX}/lib/lucerna")
set(own_name libstdc++-lucerna.so.6)
set(patchelf "${root}/.env/bin/patchelf")
file(RENAME "${libraries}/libstdc++.so.6" "${libraries}/${own_name}")
execute_process(COMMAND "${patchelf}" --set-soname ${own_name} "${libraries}/${own_name}" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND "${root}/.env/bin/python" "${root}/bindings/python/weaken_unique.py" "${libraries}/${own_name}"
                COMMAND_ERROR_IS_FATAL ANY)
file(GLOB programs "${libraries}/*" "${CMAKE_INSTALL_PREFIX}/_core*" "${CMAKE_INSTALL_PREFIX}/bin/lucerna")
execute_process(COMMAND "${patchelf}" --replace-needed libstdc++.so.6 ${own_name} ${programs} COMMAND_ERROR_IS_FATAL ANY)
