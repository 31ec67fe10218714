package rt

// memory has the buffers of one run. Inside a loop it keeps those that are freed,
// so a step writes its state where the step before the last did, and allocates nothing.
type memory struct {
	loops int
	// spare holds the freed buffers by size.
	spare                  map[int64][]slot
	live, peak, spareBytes int64
	allocations            int
}

func (m *memory) allocate(size int64) (s slot, err error) {
	if spare := m.spare[size]; len(spare) > 0 {
		s, m.spare[size], m.spareBytes = spare[len(spare)-1], spare[:len(spare)-1], m.spareBytes-size
	} else {
		if m.spareBytes > 2*m.peak { // Sizes change from step to step.
			m.dropSpares()
		}
		if s.Buffer, err = Alloc(size); err != nil {
			return s, err
		}
		s.users = &s.Buffer.users
		m.allocations++
	}
	*s.users = 1
	m.live += size
	m.peak = max(m.peak, m.live)
	return s, nil
}

func (m *memory) free(s slot) {
	if s.users == nil {
		return
	}
	if *s.users--; *s.users > 0 {
		return
	}
	size := s.Buffer.Size()
	if m.live -= size; m.loops == 0 {
		s.Buffer.Free()
		return
	}
	if m.spare == nil {
		m.spare = map[int64][]slot{}
	}
	m.spare[size], m.spareBytes = append(m.spare[size], s), m.spareBytes+size
}

func (m *memory) leaveLoop() {
	if m.loops--; m.loops == 0 {
		m.dropSpares()
	}
}

func (m *memory) dropSpares() {
	for _, spare := range m.spare {
		for _, s := range spare {
			s.Buffer.Free()
		}
	}
	m.spare, m.spareBytes = nil, 0
}
