package compile

import (
	"context"
	"sync"

	"github.com/graphfold/graphfold/internal/rt"
	"github.com/graphfold/graphfold/internal/rt/cellindex"
	"github.com/graphfold/graphfold/internal/service"
	"github.com/graphfold/graphfold/internal/triton"
)

// servicesOn maps each *rt.Device to its services.
var servicesOn sync.Map

// Services returns those of a device or, for nil, of the CPU.
func Services(device *rt.Device) map[string]rt.Service {
	if device == nil {
		return service.All
	}
	services, ok := servicesOn.Load(device)
	if !ok {
		services, _ = servicesOn.LoadOrStore(device, service.On(cellindex.NewBuilder(device, func(ctx context.Context, which cellindex.Kernel) (*rt.DeviceKernel, error) {
			kernel, err := triton.ExportCellKernel(which)
			if err != nil {
				return nil, err
			}
			return LoadKernel(ctx, device, kernel)
		})))
	}
	return services.(map[string]rt.Service)
}
