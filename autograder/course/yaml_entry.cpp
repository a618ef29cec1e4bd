#include "autograder/course/yaml_entry.hpp"
