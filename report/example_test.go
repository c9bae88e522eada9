package report_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/globalopt/globalopt/report"
)

func ExampleReadJSON() {
	r, err := report.ReadJSON(strings.NewReader(`{"format": 1, "variables": [
		{"name": "limit", "state": "folded"},
		{"name": "home", "state": "kept", "cause": {"reason": "external-call", "detail": "@getenv"}}
	]}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, v := range r.Variables {
		if v.Cause != nil {
			fmt.Printf("%s is %s: %s: %s\n", v.Name, v.State, v.Cause.Reason, v.Cause.Detail)
		}
	}
	// Output: home is kept: external-call: @getenv
}
