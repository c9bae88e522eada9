// The standard library at work in initializers. Maps that it makes for itself outlive them.
package main

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"hash/crc64"
	"hash/fnv"
	"math/big"
	"math/rand"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func sorted() []string {
	words := strings.Fields("the quick brown fox jumps over the lazy dog and runs far away from here")
	sort.Strings(words)
	sort.SliceStable(words, func(i, j int) bool { return len(words[i]) < len(words[j]) })
	return slices.Insert(slices.Compact(words), 2, "inserted")
}

func digest() uint64 {
	h := fnv.New64a()
	h.Write([]byte("globalopt"))
	return h.Sum64()
}

var (
	once   sync.Once
	mutex  sync.RWMutex
	hits   atomic.Int64
	latest atomic.Value
)

func init() {
	for range 3 {
		once.Do(func() { hits.Add(100) })
		mutex.Lock()
		hits.Add(1)
		mutex.Unlock()
		latest.Store(hits.Load())
	}
}

var (
	address  = regexp.MustCompile(`(?i)^(\pL[\w.]*)@([[:alnum:]]+\.\p{Greek}*[a-z]{2,3})$`)
	matched  = address.FindStringSubmatch("Élan.x@example.org")
	power    = new(big.Int).Exp(big.NewInt(3), big.NewInt(900), nil)
	prime, _ = new(big.Int).SetString("ffffffffffffffffffffffffffffff61", 16)
	residue  = new(big.Int).Mod(power, prime).String()
	ratio    = new(big.Rat).SetFrac(power, big.NewInt(81*1000))
	words    = sorted()
	shouted  = strings.ToUpper(strings.Repeat("straße ǆ ", 2)) + strings.ReplaceAll("a-b-c", "-", "+")
	replacer = strings.NewReplacer("<", "&lt;", "abc", "x")
	replaced = replacer.Replace("<abc>")
	parts    = bytes.Split([]byte("k=v, key=value, end"), []byte(", "))
	number   = must(strconv.ParseFloat("6.02214076e23", 64))
	spelled  = strconv.FormatFloat(number, 'g', -1, 64) + strconv.Quote("é\n") + fmt.Sprintf("%5d|%-4s|%x", 42, "ab", "hi")
	classes  = []bool{unicode.IsLetter('世'), unicode.Is(unicode.Scripts["Greek"], 'λ'), unicode.IsUpper('ß')}
	koopman  = crc32.MakeTable(crc32.Koopman)
	iso      = crc64.Checksum([]byte("abc"), crc64.MakeTable(crc64.ISO))
	encoding = base64.StdEncoding.WithPadding('~')
	raw      = must(hex.DecodeString("00ff10"))
	hashed   = digest()
	random   = rand.New(rand.NewSource(1))
	drawn    = random.Perm(5)
)

func main() {
	once.Do(func() { hits.Add(1000) })
	fmt.Println(hits.Load(), latest.Load(), mutex.TryLock())
	fmt.Println(matched, address.MatchString("a@b.λλde"), power.Add(power, prime), residue, ratio)
	fmt.Println(words, shouted, replaced, replacer.Replace("abc<"), parts, number, spelled, classes)
	fmt.Println(crc32.Checksum(raw, koopman), iso, encoding.EncodeToString(raw[:2]), hashed, drawn, random.Int63())
}
