package execute

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"text/template"

	charts "github.com/kubetrue/kubetrue/internal/render/helm/execute"

	"github.com/Masterminds/sprig/v3"
)

// unknowable has the functions that would run a program, or ask the environment, the network, the clock or chance. None is ever called.
const unknowable = `exec envExec env requiredEnv expandenv fetchSecretValue getHostByName
	now ago date dateInZone date_in_zone htmlDate htmlDateInZone durationRound
	randAlpha randAlphaNum randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd encryptAES derivePassword
	genPrivateKey genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey`

// transparent has those that leave an unknown value as it is within their result. Any other gives an unknown for one.
const transparent = `quote squote indent nindent trim cat toString toYaml toJson toRawJson toPrettyJson
	dict list set append prepend setValueAtPath required fail include tpl get getOrNil expandSecretRefs`

func (r *run) makeFunctions() template.FuncMap {
	functions := sprig.TxtFuncMap()
	functions["sprigGet"] = functions["get"]
	maps.Copy(functions, template.FuncMap{
		"readFile": r.readFile, "readDir": r.readDir, "readDirEntries": r.readDirEntries, "isFile": r.isFile, "isDir": r.isDir,
		"include": r.include, "tpl": r.tpl, "toYaml": ToYAML, "fromYaml": fromYAML,
		"get": get, "getOrNil": getOrNil, "setValueAtPath": setValueAtPath, "expandSecretRefs": r.expandSecretRefs,
		"required": required, "fail": func(message string) (string, error) { return "", stop{Deliberate, message} },
		"keys": charts.SortedKeys, "values": charts.SortedValues, "ternary": ternary,
	})
	keepsUnknown := strings.Fields(transparent)
	for name, function := range functions {
		if !slices.Contains(keepsUnknown, name) {
			functions[name] = guarded(function, name == "has" || name == "deepEqual")
		}
	}
	for name := range strings.FieldsSeq(unknowable) {
		functions[name] = func(...any) any { return r.unknown() }
	}
	maps.Copy(functions, r.instruments())
	return functions
}

func (r *run) unknown() any {
	r.hasUnknowns = true
	return Unknown
}

func isUnknownValue(value any) bool {
	text, isText := value.(string)
	return isText && IsUnknown(text)
}

// guarded gives a function that takes the same arguments, and is not called with an unknown one.
func guarded(function any, looksInside bool) any {
	inner := reflect.ValueOf(function)
	isVariadic := inner.Type().IsVariadic()
	results := []reflect.Type{reflect.TypeFor[any](), reflect.TypeFor[error]()}
	signature := reflect.FuncOf(slices.Collect(inner.Type().Ins()), results, isVariadic)
	return reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
		out := []reflect.Value{reflect.New(results[0]).Elem(), reflect.New(results[1]).Elem()}
		given, call := args, inner.Call
		if isVariadic {
			given, call = spread(args), inner.CallSlice
		}
		isUnknown := func(arg reflect.Value) bool {
			return isUnknownValue(arg.Interface()) || looksInside && holdsUnknown(arg.Interface())
		}
		if slices.ContainsFunc(given, isUnknown) {
			out[0].Set(reflect.ValueOf(Unknown))
			return out
		}
		for i, result := range call(args) {
			out[i].Set(result)
		}
		return out
	}).Interface()
}

// spread puts the items of the last argument in its place.
func spread(args []reflect.Value) []reflect.Value {
	last := len(args) - 1
	all := slices.Clone(args[:last])
	for _, item := range args[last].Seq2() {
		all = append(all, item)
	}
	return all
}

func holdsUnknown(value any) bool {
	text, _ := ToYAML(value) // what cannot be written holds none
	return IsUnknown(text)
}

// ternary takes any condition, so that an unknown one is no failure.
func ternary(ifTrue, ifFalse, condition any) (any, error) {
	isTrue, isBool := condition.(bool)
	switch {
	case !isBool:
		return nil, errors.New("wrong type for value; expected bool")
	case isTrue:
		return ifTrue, nil
	}
	return ifFalse, nil
}

func required(message string, value any) (any, error) {
	if value == nil || value == "" {
		return nil, stop{Deliberate, message}
	}
	return value, nil
}
