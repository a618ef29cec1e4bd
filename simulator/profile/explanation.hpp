// Puts a launch's profile and time into the terms of its source.
#pragma once

#include "simulator/launch_record.hpp"
#include "simulator/profile/time_model.hpp"

namespace gpulab::sim {

LaunchRecord explain_launch(const DeviceSpec& spec, const Launch& launch, const MachineCode& code,
                            const LaunchResult& result, const Profile& profile,
                            const Placement& placement, const KernelTime& time);

}  // namespace gpulab::sim
