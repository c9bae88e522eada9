package evaluator

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/ir"
)

// Decode stores v in the Go variable that target points to.
//
// An integer goes into a Go integer that it fits, read as that one's sign says, and an i1 into a bool.
// A float goes into a Go float. An aggregate goes into a slice, or an array or struct with as many
// members; an array of i8 also into a string, which ends at the first zero. Anything goes into a
// Value, and a pointer only there.
func (v Value) Decode(target any) error {
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return fmt.Errorf("evaluator: Decode needs a pointer, not %T", target)
	}
	return v.decode(pointer.Elem())
}

func (v Value) decode(to reflect.Value) error {
	switch {
	case !to.CanSet():
		return fmt.Errorf("evaluator: cannot decode into an unexported field of type %s", to.Type())
	case to.Type() == reflect.TypeFor[Value]():
		to.Set(reflect.ValueOf(v))
		return nil
	case v.constant == nil:
		return fmt.Errorf("evaluator: void does not fit %s", to.Type())
	case !v.constant.Type().IsScalar():
		return v.decodeMembers(to)
	case !v.decodeNumber(to):
		return fmt.Errorf("evaluator: %s does not fit %s", v, to.Type())
	}
	return nil
}

func (v Value) decodeNumber(to reflect.Value) bool {
	if x, ok := v.Float(); ok && to.CanFloat() {
		to.SetFloat(x.Float64())
		return true
	}
	isBool := v.constant.Type().Bits == 1
	switch n, ok := v.Int(fold.Signedness(to.CanInt() && !isBool)); {
	case !ok:
		return false
	case to.CanInt() && n.IsInt64() && !to.OverflowInt(n.Int64()):
		to.SetInt(n.Int64())
	case to.CanUint() && n.IsUint64() && !to.OverflowUint(n.Uint64()):
		to.SetUint(n.Uint64())
	case to.Kind() == reflect.Bool && isBool:
		to.SetBool(n.Sign() != 0)
	default:
		return false
	}
	return true
}

func (v Value) decodeMembers(to reflect.Value) error {
	t, member := v.constant.Type(), to.Index
	switch {
	case to.Kind() == reflect.String && isByteArray(t):
		var text []byte
		err := v.decodeMembers(reflect.ValueOf(&text).Elem())
		text, _, _ = bytes.Cut(text, []byte{0})
		to.SetString(string(text))
		return err
	case to.Kind() == reflect.Slice:
		to.Set(reflect.MakeSlice(to.Type(), v.Len(), v.Len()))
	case to.Kind() == reflect.Array && to.Len() == v.Len():
	case to.Kind() == reflect.Struct && to.NumField() == v.Len():
		member = to.Field
	default:
		return fmt.Errorf("evaluator: %s does not fit %s", t, to.Type())
	}
	for i := range v.Len() {
		if err := v.Index(i).decode(member(i)); err != nil {
			return err
		}
	}
	return nil
}

func isByteArray(t *ir.Type) bool { return t.Kind == ir.ArrayKind && t.Elem.Equal(ir.I8) }
