package report

// An InputError reports input that is not valid IR, is past a stated limit, or lacks what was asked for.
type InputError struct {
	Position Position
	Message  string
}

func (e *InputError) Error() string { return e.Position.String() + ": " + e.Message }
