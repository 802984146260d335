// The whole of Lucerna's library. Units are mm, ns and nm.
#pragma once

#include "lucerna/error.hpp"
#include "lucerna/fit.hpp"
#include "lucerna/progress.hpp"
#include "lucerna/results.hpp"
#include "lucerna/setup.hpp"
#include "lucerna/simulation.hpp"
#include "lucerna/studies.hpp"
#include "lucerna/writer.hpp"
