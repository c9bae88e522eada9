// Reflection gives at build time what it gives at run time, and so do the packages that use it.
// Maps that they make are filled at start-up.
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"text/template"
	"unsafe"
)

type (
	inner struct {
		a, B int16
		_    int32
	}
	alias       = inner
	Name        = []xml.Name
	number      uint8
	page[T any] struct {
		Items []T `wire:"list"`
		*inner
		next *page[T]
	}
	shape interface {
		Area() int
		hidden(...string) (a, b error)
	}
	handler func(int, ...any) error
)

func (number) String() string { return "number" }
func (*number) Bump()         {}
func (*number) quiet()        {}
func (inner) Area() int       { return 4 }

func (inner) hidden(...string) (a, b error) { return }

func samples() []any {
	type local struct{ n number }
	return []any{
		new(bool), new(byte), new(rune), new(int64), new(uintptr), new(float32), new(complex128), new(string),
		new(unsafe.Pointer), new(any), new(error), new(shape), new(io.ReadWriter), new(number), new(*number), new(**number),
		new(inner), new(handler), new(func()), new(func(int) func() (a, b int)), new([]number), new([0]string),
		new([1]*int), new([3]float64), new([20000]*int), new([2][]int), new(map[string][]inner), new(chan int),
		new(<-chan int), new(chan<- chan int), new(chan (<-chan int)), new(struct{}), new(struct{ p *int }),
		new(struct{ _ int }), new(struct{ _, x int }), new(struct{ X, y int8 }), new(struct{ alias }), new(struct{ int }),
		new(struct {
			a int8
			b int64
		}),
		new(struct {
			*number `x:"y"`
			error
			z [0]int
		}),
		new(interface{ m() }), new(interface{ shape }), new(page[int]), new(page[page[*inner]]), new(page[any]),
		new(page[struct{ x byte }]), new(page[fs.FileMode]), new(local), new(page[local]), new(atomic.Int64),
		new(atomic.Pointer[os.File]), new(fs.PathError), new(xml.Name),
		new(page[struct{ _ int }]), new(page[struct{ Name }]), new(page[struct{ *xml.Name }]), new(page[struct{ local }]),
	}
}

// head is how every descriptor starts.
type head struct {
	size, pointerBytes uintptr
	hash               uint32
	flags              uint8
}

func headOf(t reflect.Type) *head { return (*[2]*head)(unsafe.Pointer(&t))[1] }

func describe(t reflect.Type) string {
	text := fmt.Sprintln(t, t.Kind(), t.Name(), t.PkgPath(), t.Size(), t.Align(), t.FieldAlign(), t.Comparable(), t.NumMethod(),
		headOf(t).pointerBytes, headOf(t).flags, reflect.PointerTo(t), reflect.PointerTo(t).NumMethod(),
		t.Implements(reflect.TypeFor[shape]()), t.AssignableTo(reflect.TypeFor[fmt.Stringer]()), t.ConvertibleTo(reflect.TypeFor[string]()),
		reflect.New(t).Elem().IsZero())
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			text += fmt.Sprintln("  ", f.Name, f.PkgPath, f.Type, f.Tag, f.Offset, f.Index, f.Anonymous)
		}
	case reflect.Func:
		for i := range t.NumIn() {
			text += fmt.Sprintln("  in", t.In(i), t.IsVariadic())
		}
		for i := range t.NumOut() {
			text += fmt.Sprintln("  out", t.Out(i))
		}
	case reflect.Array:
		text += fmt.Sprintln("  ", t.Len(), t.Elem(), reflect.New(t).Elem().Slice(0, 0).Type())
	case reflect.Chan:
		text += fmt.Sprintln("  ", t.ChanDir(), t.Elem())
	case reflect.Map:
		text += fmt.Sprintln("  ", t.Key(), t.Elem())
	}
	return text
}

var descriptions = func() (text string) {
	for _, pointer := range samples() {
		text += describe(reflect.TypeOf(pointer).Elem())
	}
	return text
}()

type config struct {
	Name    string         `json:"name" xml:"name,attr"`
	Sizes   []int16        `json:"sizes" xml:"size"`
	Next    *config        `json:"next,omitempty" xml:"next"`
	Extra   map[string]any `json:"extra,omitempty" xml:"-"`
	ByIndex map[int]string `json:"byIndex,omitempty" xml:"-"`
}

func decode(unmarshal func([]byte, any) error, text string) (c *config) {
	if err := unmarshal([]byte(text), &c); err != nil {
		panic(err)
	}
	return c
}

func encode(v any) string {
	text, err := json.Marshal(v)
	return fmt.Sprint(string(text), err)
}

func build() (list []any) {
	numbers := reflect.MakeSlice(reflect.TypeFor[[]*int](), 0, 0)
	for i := range 9 {
		numbers = reflect.Append(numbers, reflect.ValueOf(&i))
		list = append(list, numbers.Cap())
	}
	var s shape
	reflect.ValueOf(&s).Elem().Set(reflect.ValueOf(inner{a: 1, B: 2}))
	m := reflect.MakeMap(reflect.TypeFor[map[any]inner]())
	m.SetMapIndex(reflect.ValueOf(1), reflect.ValueOf(s))
	m.SetMapIndex(reflect.ValueOf("gone"), reflect.ValueOf(s))
	m.SetMapIndex(reflect.ValueOf("gone"), reflect.Value{})
	text := make([]byte, 4)
	var path *fs.PathError
	var packed bytes.Buffer
	return append(list, s, s.Area(), m.Interface(), m.Len(), m.MapIndex(reflect.ValueOf(1)).Field(1).Int(),
		reflect.Copy(reflect.ValueOf(text), reflect.ValueOf("abcdef")), text, reflect.Zero(reflect.TypeFor[inner]()).Interface(),
		reflect.ValueOf(7).Convert(reflect.TypeFor[number]()).Interface(), reflect.ValueOf([]int{1, 2, 3}).Slice(1, 2).Interface(),
		reflect.ValueOf(xml.Name{Local: "x"}).Field(1).Interface(),
		errors.As(fmt.Errorf("%w", &fs.PathError{Op: "op", Err: io.EOF}), &path), path.Op,
		binary.Write(&packed, binary.BigEndian, xml.StartElement{}) != nil, binary.Size(inner{}),
		fmt.Sprintf("%v %+v %#v %T", s, &config{Name: "n"}, []number{1}, s))
}

var (
	fromJSON = decode(json.Unmarshal, `{"name": "a", "sizes": [1, 2, 3], "next": {"name": "b"}, "extra": {"k": [1.5, null]}, "byIndex": {"7": "x"}}`)
	fromXML  = decode(xml.Unmarshal, `<c name="a&amp;b"><size>4</size><size>5</size><next name="b"/></c>`)
	encoded  = encode(fromXML)
	built    = build()
	field    = reflect.TypeFor[config]().Field(2)
	value    = reflect.ValueOf(fromJSON).Elem().Field(1)
	blank    = reflect.New(reflect.TypeFor[number]()).Interface()
	greeting = template.Must(template.New("t").Parse("{{range .}}<{{.}}>{{end}}\n"))
)

// roomOf sees an array that need not have escaped.
func roomOf() int {
	var s []byte
	s = append(s, 1)
	return reflect.ValueOf(s).Cap()
}

func started() *reflect.MapIter {
	entries := reflect.ValueOf(map[int]int{1: 2}).MapRange()
	entries.Next()
	return entries
}

// What only the executable knows is not made up.
var (
	room     = roomOf()                                                                    // kept: slice-capacity
	sameHash = headOf(reflect.TypeFor[int]()).hash == headOf(reflect.TypeFor[uint]()).hash // kept: needs-address
	method   = reflect.TypeFor[shape]().Method(0).Name                                     // kept: reflection
	iterator = started()                                                                   // kept: reflection
)

func main() {
	runtime.GC()
	fmt.Print(descriptions)
	value.Index(0).SetInt(9)
	fromJSON.Next.Name = strings.ToUpper(fromJSON.Next.Name)
	fmt.Println(encode(fromJSON), cap(fromJSON.Sizes), encoded, cap(fromXML.Sizes), built)
	fmt.Println(field, field.Type == reflect.TypeOf(fromJSON), blank, greeting.Execute(os.Stdout, fromXML.Sizes))
	reflect.ValueOf(blank).MethodByName("Bump").Call(nil)
	fmt.Println(room, sameHash, method, iterator.Key(), iterator.Value(), iterator.Next())
}
