package llirmodule

import (
	"reflect"
	"slices"
)

// links maps llir's objects to those that are to take their place, such as a donor's objects to
// their counterparts in the caller's module.
type links map[any]any

// linked returns the donor's entities in their order, each replaced by its counterpart if it has one.
func linked[T any](l links, donors []T) []T {
	entities := slices.Clone(donors)
	for i, entity := range entities {
		if old, ok := l[entity].(T); ok {
			entities[i] = old
		}
	}
	return entities
}

// apply replaces the linked pointers in all that roots lead to, where the field can hold the new one.
// It uses reflection because llir has some 150 kinds of node, and no way
// to visit their operands, types and metadata.
func (l links) apply(roots []any) {
	seen := map[any]bool{}
	var work []reflect.Value
	enter := func(pointer any) {
		if !seen[pointer] {
			seen[pointer] = true
			work = append(work, reflect.ValueOf(pointer).Elem())
		}
	}
	for _, root := range roots {
		enter(root)
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		l.visit(v, enter)
	}
}

func (l links) visit(v reflect.Value, enter func(any)) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				l.visit(field, enter)
			}
		}
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			l.visit(v.Index(i), enter)
		}
	case reflect.Pointer, reflect.Interface:
		target := reflect.ValueOf(v.Interface())
		switch {
		case target.Kind() == reflect.Struct: // an attribute such as byval, which holds a type
			editable := reflect.New(target.Type()).Elem()
			editable.Set(target)
			l.visit(editable, enter)
			v.Set(editable)
		case target.Kind() != reflect.Pointer || target.IsNil() || isLeaf(target.Interface()):
		case l[target.Interface()] != nil && reflect.TypeOf(l[target.Interface()]).AssignableTo(v.Type()):
			v.Set(reflect.ValueOf(l[target.Interface()]))
		default:
			enter(target.Interface())
		}
	}
}
