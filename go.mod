module github.com/argfence/argfence

go 1.26.0
