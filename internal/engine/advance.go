package engine

// advance runs ops until one needs the general path or the fuel is spent.
func (m *Machine) advance() {
	if m.survey.active {
		m.advanceSurveying()
		return
	}
	for m.tier.IsOn() {
		m.tier.Run(&m.State)
		if !dispatch[oneOp](m) {
			return
		}
	}
	dispatch[allOps](m)
}
