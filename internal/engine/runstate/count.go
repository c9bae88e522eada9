package runstate

// Charged returns the steps that have run, and those of the running blocks that are paid in advance.
func (s *State) Charged() uint64 { return s.Granted - uint64(s.Fuel) }

// Steps returns how many instructions have run. One on a wide value or on many bytes counts as several.
func (s *State) Steps() uint64 {
	steps := s.Charged()
	for i := range s.Calls {
		steps -= s.Calls[i].prepaid()
	}
	return steps
}

// StepsIn returns about how many steps have run since f was entered.
func (s *State) StepsIn(f *Frame) uint64 { return s.Charged() - f.Entered }

// Effort returns the machine's own work so far.
func (s *State) Effort() uint64 { return s.Exerted }

// Exert counts effort. It burns fuel, so that the budget and the context are looked at in time,
// and leaves the count of steps as it is.
func (s *State) Exert(n uint64) {
	s.Exerted, s.Granted, s.Fuel = s.Exerted+n, s.Granted-n, s.Fuel-int64(n)
}

// An event is a call, or anything else that the machine's driver chooses to count. Evaluation is
// deterministic, so an event's number names a moment that can be reached again from a checkpoint.

// Event returns the number of the latest event.
func (s *State) Event() uint64 { return s.Events }

// CountEvent counts an event of the driver's own and returns its number.
func (s *State) CountEvent() uint64 {
	s.Events++
	return s.Events
}

// BreakAt makes the machine pause in place of the call with that number.
func (s *State) BreakAt(event uint64) { s.StopAt = event }

// ModelEvent returns the number of the latest call to a model, not counting those within its callbacks.
func (s *State) ModelEvent() uint64 { return s.RootCall }

// Held returns the call that began a stretch which must fold whole, if one is open.
func (s *State) Held() (event uint64, held bool) { return s.HeldAt, s.Holds > 0 }
