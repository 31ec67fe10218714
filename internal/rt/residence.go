package rt

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// A residence says where a buffer is, once it has been on a device or on disk.
type residence struct {
	size int64
	// disk is set for a buffer that starts there.
	disk *backing

	mu     sync.Mutex
	onHost bool
	copies []*deviceCopy
}

func (r *residence) on(d *Device) *deviceCopy {
	for _, c := range r.copies {
		if c.device == d {
			return c
		}
	}
	return nil
}

// Fetch brings b to the host, unless it is there, and so waits for the work that writes it.
// Its copies on devices stay. A buffer that a device made has no View before this.
func (b *Buffer) Fetch() error {
	r := b.away.Load()
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return b.fetch(r)
}

func (b *Buffer) fetch(r *residence) error {
	if r.onHost {
		return nil
	}
	defer runtime.KeepAlive(b)
	if err := b.allocate(r.size); err != nil {
		return err
	}
	if r.disk != nil {
		if err := r.disk.read(b.data, 0); err != nil {
			b.freeOnHost()
			return err
		}
	} else if c := r.copies[0]; r.size > 0 {
		if err := c.device.Download(b.data, c.address); err != nil {
			b.freeOnHost()
			return fmt.Errorf("reading a tensor from the device %s: %w", c.device.capabilities.Device, err)
		}
		c.device.count(func(u *Usage) { u.Downloads, u.DownloadedBytes = u.Downloads+1, u.DownloadedBytes+r.size })
	}
	r.onHost = true
	return nil
}

// SendTo gives b a copy on a device, unless it has one. The copy lives as long as b.
func (b *Buffer) SendTo(d *Device) error {
	defer runtime.KeepAlive(b)
	if b.away.Load() == nil {
		b.away.CompareAndSwap(nil, &residence{size: b.Size(), onHost: true})
	}
	r := b.away.Load()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.on(d) != nil {
		return nil
	}
	if err := b.fetch(r); err != nil {
		return err
	}
	c, err := d.lend(b, r.size)
	if err != nil {
		return err
	}
	if r.size > 0 {
		if err := d.Upload(c.address, b.data); err != nil {
			c.free()
			return fmt.Errorf("sending a tensor to the device %s: %w", d.capabilities.Device, err)
		}
		d.count(func(u *Usage) { u.Uploads, u.UploadedBytes = u.Uploads+1, u.UploadedBytes+r.size })
	}
	r.copies = append(r.copies, c)
	return nil
}

// AddressOn returns where b is on a device, if it is there. Keep b alive until the work that uses it has been queued.
func (b *Buffer) AddressOn(d *Device) (Address, bool) {
	r := b.away.Load()
	if r == nil {
		return 0, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.on(d); c != nil {
		return c.address, true
	}
	return 0, false
}

// keepOnly drops every copy but that on one device, or for nil the host's, so that b can be written again.
func (b *Buffer) keepOnly(d *Device) {
	r := b.away.Load()
	if r == nil {
		return
	}
	r.copies = slices.DeleteFunc(r.copies, func(c *deviceCopy) bool {
		if c.device != d {
			c.free()
		}
		return c.device != d
	})
	if d == nil {
		b.away.Store(nil)
	} else if r.onHost {
		r.onHost = false
		b.freeOnHost()
	}
}

func (c *deviceCopy) free() {
	c.cleanup.Stop()
	c.device.takeBack(c)
}
