package task

import (
	"strings"

	"github.com/graphfold/graphfold/dialect/gfstorage"
	"github.com/graphfold/graphfold/mlir"
	"github.com/graphfold/graphfold/mlir/std"
)

// DeviceServices names the services that take and give their arrays on the device.
var DeviceServices = mlir.Option{Name: "device-services", Doc: "The services that work on the device, joined by +"}

// PlanDeviceTasks needs functions at the kernel stage. It leaves functions on instances, which
// also return the event of their end, and for each launch a function that holds it.
//
// Kernels, loops and stacks have their buffers on the device; flags and services have theirs on
// the host. A buffer that is needed in both is transferred once, outside every loop that does not change it.
var PlanDeviceTasks = mlir.Pass{
	Name: "gf-plan-device-tasks", Anchor: "builtin.module", DependsOn: append(std.Dialects(), "gf_task", "gf_storage"),
	Doc:     "Place buffers on the device or the host, and order launches and transfers by events",
	Options: []mlir.Option{DeviceServices},
	Run: func(module mlir.Operation, options mlir.Options) error {
		return planEach(module, planner{space: gfstorage.Device, servicesInSpace: strings.Split(options[DeviceServices.Name], "+")})
	},
}
