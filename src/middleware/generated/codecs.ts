// Generated from proto/ by scripts/generate-proto.ts. Do not edit.
// @ts-nocheck
/*eslint-disable block-scoped-var, id-length, no-control-regex, no-magic-numbers, no-mixed-operators, no-prototype-builtins, no-redeclare, no-shadow, no-var, sort-vars, default-case, jsdoc/require-param*/
import $protobuf from "protobufjs/minimal.js";

const $Reader = $protobuf.Reader, $Writer = $protobuf.Writer, $util = $protobuf.util;
const $Object = $util.global.Object, $undefined = $util.global.undefined, $Error = $util.global.Error, $RangeError = $util.global.RangeError;

const $root = $protobuf.roots["sallyport"] || ($protobuf.roots["sallyport"] = {});

export const openshell = $root.openshell = (() => {

    const openshell = {};

    openshell.middleware = (function() {

        const middleware = {};

        middleware.v1 = (function() {

            const v1 = {};

            v1.HttpRequestHookEvent = (function() {

                const HttpRequestHookEvent = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpRequestHookEvent.prototype.preflight = null;
                HttpRequestHookEvent.prototype.begin = null;
                HttpRequestHookEvent.prototype.wholeBody = null;
                HttpRequestHookEvent.prototype.inputChunk = null;
                HttpRequestHookEvent.prototype.inputEnd = null;
                HttpRequestHookEvent.prototype.sessionEnd = null;

                let $oneOfFields;

                $Object.defineProperty(HttpRequestHookEvent.prototype, "event", {
                    get: $util.oneOfGetter($oneOfFields = ["preflight", "begin", "wholeBody", "inputChunk", "inputEnd", "sessionEnd"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpRequestHookEvent.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.preflight != null && $Object.hasOwnProperty.call(message, "preflight"))
                        $root.openshell.middleware.v1.HttpRequestHookPreflight.encode(message.preflight, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.begin != null && $Object.hasOwnProperty.call(message, "begin"))
                        $root.openshell.middleware.v1.HttpBegin.encode(message.begin, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.wholeBody != null && $Object.hasOwnProperty.call(message, "wholeBody"))
                        $root.openshell.middleware.v1.HttpWholeBody.encode(message.wholeBody, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.inputChunk != null && $Object.hasOwnProperty.call(message, "inputChunk"))
                        $root.openshell.middleware.v1.HttpInputChunk.encode(message.inputChunk, writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.inputEnd != null && $Object.hasOwnProperty.call(message, "inputEnd"))
                        $root.openshell.middleware.v1.HttpInputEnd.encode(message.inputEnd, writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.sessionEnd != null && $Object.hasOwnProperty.call(message, "sessionEnd"))
                        $root.openshell.middleware.v1.MiddlewareSessionEnd.encode(message.sessionEnd, writer.uint32(50).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpRequestHookEvent.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpRequestHookEvent();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.preflight = $root.openshell.middleware.v1.HttpRequestHookPreflight.decode(reader, reader.size(), $undefined, _depth + 1, message.preflight);
                                message.event = "preflight";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.begin = $root.openshell.middleware.v1.HttpBegin.decode(reader, reader.size(), $undefined, _depth + 1, message.begin);
                                message.event = "begin";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.wholeBody = $root.openshell.middleware.v1.HttpWholeBody.decode(reader, reader.size(), $undefined, _depth + 1, message.wholeBody);
                                message.event = "wholeBody";
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                message.inputChunk = $root.openshell.middleware.v1.HttpInputChunk.decode(reader, reader.size(), $undefined, _depth + 1, message.inputChunk);
                                message.event = "inputChunk";
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                message.inputEnd = $root.openshell.middleware.v1.HttpInputEnd.decode(reader, reader.size(), $undefined, _depth + 1, message.inputEnd);
                                message.event = "inputEnd";
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                message.sessionEnd = $root.openshell.middleware.v1.MiddlewareSessionEnd.decode(reader, reader.size(), $undefined, _depth + 1, message.sessionEnd);
                                message.event = "sessionEnd";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpRequestHookEvent;
            })();

            v1.HttpRequestHookResult = (function() {

                const HttpRequestHookResult = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpRequestHookResult.prototype.preflightResult = null;
                HttpRequestHookResult.prototype.wholeBodyResult = null;
                HttpRequestHookResult.prototype.outputStart = null;
                HttpRequestHookResult.prototype.outputChunk = null;
                HttpRequestHookResult.prototype.finish = null;
                HttpRequestHookResult.prototype.deny = null;

                let $oneOfFields;

                $Object.defineProperty(HttpRequestHookResult.prototype, "result", {
                    get: $util.oneOfGetter($oneOfFields = ["preflightResult", "wholeBodyResult", "outputStart", "outputChunk", "finish", "deny"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpRequestHookResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.preflightResult != null && $Object.hasOwnProperty.call(message, "preflightResult"))
                        $root.openshell.middleware.v1.HttpPreflightResult.encode(message.preflightResult, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.wholeBodyResult != null && $Object.hasOwnProperty.call(message, "wholeBodyResult"))
                        $root.openshell.middleware.v1.HttpWholeBodyResult.encode(message.wholeBodyResult, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.outputStart != null && $Object.hasOwnProperty.call(message, "outputStart"))
                        $root.openshell.middleware.v1.HttpOutputStart.encode(message.outputStart, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.outputChunk != null && $Object.hasOwnProperty.call(message, "outputChunk"))
                        $root.openshell.middleware.v1.HttpOutputChunk.encode(message.outputChunk, writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.finish != null && $Object.hasOwnProperty.call(message, "finish"))
                        $root.openshell.middleware.v1.HttpFinish.encode(message.finish, writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.deny != null && $Object.hasOwnProperty.call(message, "deny"))
                        $root.openshell.middleware.v1.HttpDenial.encode(message.deny, writer.uint32(50).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpRequestHookResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpRequestHookResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.preflightResult = $root.openshell.middleware.v1.HttpPreflightResult.decode(reader, reader.size(), $undefined, _depth + 1, message.preflightResult);
                                message.result = "preflightResult";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.wholeBodyResult = $root.openshell.middleware.v1.HttpWholeBodyResult.decode(reader, reader.size(), $undefined, _depth + 1, message.wholeBodyResult);
                                message.result = "wholeBodyResult";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.outputStart = $root.openshell.middleware.v1.HttpOutputStart.decode(reader, reader.size(), $undefined, _depth + 1, message.outputStart);
                                message.result = "outputStart";
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                message.outputChunk = $root.openshell.middleware.v1.HttpOutputChunk.decode(reader, reader.size(), $undefined, _depth + 1, message.outputChunk);
                                message.result = "outputChunk";
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                message.finish = $root.openshell.middleware.v1.HttpFinish.decode(reader, reader.size(), $undefined, _depth + 1, message.finish);
                                message.result = "finish";
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                message.deny = $root.openshell.middleware.v1.HttpDenial.decode(reader, reader.size(), $undefined, _depth + 1, message.deny);
                                message.result = "deny";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpRequestHookResult;
            })();

            v1.HttpRequestHookPreflight = (function() {

                const HttpRequestHookPreflight = function (properties) {
                    this.permittedBodyModes = [];
                    this.unavailableBodyModes = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpRequestHookPreflight.prototype.request = null;
                HttpRequestHookPreflight.prototype.phase = 0;
                HttpRequestHookPreflight.prototype.context = null;
                HttpRequestHookPreflight.prototype.middlewareName = "";
                HttpRequestHookPreflight.prototype.config = null;
                HttpRequestHookPreflight.prototype.permittedBodyModes = $util.emptyArray;
                HttpRequestHookPreflight.prototype.unavailableBodyModes = $util.emptyArray;
                HttpRequestHookPreflight.prototype.limits = null;
                HttpRequestHookPreflight.prototype.declaredBodyBytes = null;

                let $oneOfFields;

                // Virtual OneOf for proto3 optional field
                $Object.defineProperty(HttpRequestHookPreflight.prototype, "_declaredBodyBytes", {
                    get: $util.oneOfGetter($oneOfFields = ["declaredBodyBytes"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpRequestHookPreflight.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.request != null && $Object.hasOwnProperty.call(message, "request"))
                        $root.openshell.middleware.v1.HttpRequestPreflightHead.encode(message.request, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.phase != null && $Object.hasOwnProperty.call(message, "phase") && message.phase !== 0)
                        writer.uint32(16).int32(message.phase);
                    if (message.context != null && $Object.hasOwnProperty.call(message, "context"))
                        $root.openshell.middleware.v1.RequestContext.encode(message.context, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.middlewareName != null && $Object.hasOwnProperty.call(message, "middlewareName") && message.middlewareName !== "")
                        writer.uint32(34).string(message.middlewareName);
                    if (message.config != null && $Object.hasOwnProperty.call(message, "config"))
                        $root.google.protobuf.Struct.encode(message.config, writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.permittedBodyModes != null && message.permittedBodyModes.length)
                        writer.uint32(50).int32s(message.permittedBodyModes);
                    if (message.unavailableBodyModes != null && message.unavailableBodyModes.length)
                        for (let i = 0; i < message.unavailableBodyModes.length; ++i)
                            $root.openshell.middleware.v1.HttpBodyModeUnavailable.encode(message.unavailableBodyModes[i], writer.uint32(58).fork(), _depth + 1).ldelim();
                    if (message.limits != null && $Object.hasOwnProperty.call(message, "limits"))
                        $root.openshell.middleware.v1.HttpBodyLimits.encode(message.limits, writer.uint32(66).fork(), _depth + 1).ldelim();
                    if (message.declaredBodyBytes != null && $Object.hasOwnProperty.call(message, "declaredBodyBytes"))
                        writer.uint32(72).uint64(message.declaredBodyBytes);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpRequestHookPreflight.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpRequestHookPreflight();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.request = $root.openshell.middleware.v1.HttpRequestPreflightHead.decode(reader, reader.size(), $undefined, _depth + 1, message.request);
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.phase = value;
                                else
                                    delete message.phase;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.context = $root.openshell.middleware.v1.RequestContext.decode(reader, reader.size(), $undefined, _depth + 1, message.context);
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.middlewareName = value;
                                else
                                    delete message.middlewareName;
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                message.config = $root.google.protobuf.Struct.decode(reader, reader.size(), $undefined, _depth + 1, message.config);
                                continue;
                            }
                        case 6: {
                                if (wireType === 2) {
                                    if (!(message.permittedBodyModes && message.permittedBodyModes.length))
                                        message.permittedBodyModes = [];
                                    reader.int32s(message.permittedBodyModes);
                                    continue;
                                }
                                if (wireType !== 0)
                                    break;
                                if (!(message.permittedBodyModes && message.permittedBodyModes.length))
                                    message.permittedBodyModes = [];
                                message.permittedBodyModes.push(reader.int32());
                                continue;
                            }
                        case 7: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.unavailableBodyModes && message.unavailableBodyModes.length))
                                    message.unavailableBodyModes = [];
                                message.unavailableBodyModes.push($root.openshell.middleware.v1.HttpBodyModeUnavailable.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 8: {
                                if (wireType !== 2)
                                    break;
                                message.limits = $root.openshell.middleware.v1.HttpBodyLimits.decode(reader, reader.size(), $undefined, _depth + 1, message.limits);
                                continue;
                            }
                        case 9: {
                                if (wireType !== 0)
                                    break;
                                message.declaredBodyBytes = reader.uint64();
                                message._declaredBodyBytes = "declaredBodyBytes";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpRequestHookPreflight;
            })();

            v1.HttpResponseHookEvent = (function() {

                const HttpResponseHookEvent = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseHookEvent.prototype.preflight = null;
                HttpResponseHookEvent.prototype.begin = null;
                HttpResponseHookEvent.prototype.wholeBody = null;
                HttpResponseHookEvent.prototype.inputChunk = null;
                HttpResponseHookEvent.prototype.inputEnd = null;
                HttpResponseHookEvent.prototype.sessionEnd = null;

                let $oneOfFields;

                $Object.defineProperty(HttpResponseHookEvent.prototype, "event", {
                    get: $util.oneOfGetter($oneOfFields = ["preflight", "begin", "wholeBody", "inputChunk", "inputEnd", "sessionEnd"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpResponseHookEvent.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.preflight != null && $Object.hasOwnProperty.call(message, "preflight"))
                        $root.openshell.middleware.v1.HttpResponseHookPreflight.encode(message.preflight, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.begin != null && $Object.hasOwnProperty.call(message, "begin"))
                        $root.openshell.middleware.v1.HttpBegin.encode(message.begin, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.wholeBody != null && $Object.hasOwnProperty.call(message, "wholeBody"))
                        $root.openshell.middleware.v1.HttpWholeBody.encode(message.wholeBody, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.inputChunk != null && $Object.hasOwnProperty.call(message, "inputChunk"))
                        $root.openshell.middleware.v1.HttpInputChunk.encode(message.inputChunk, writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.inputEnd != null && $Object.hasOwnProperty.call(message, "inputEnd"))
                        $root.openshell.middleware.v1.HttpInputEnd.encode(message.inputEnd, writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.sessionEnd != null && $Object.hasOwnProperty.call(message, "sessionEnd"))
                        $root.openshell.middleware.v1.MiddlewareSessionEnd.encode(message.sessionEnd, writer.uint32(50).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseHookEvent.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseHookEvent();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.preflight = $root.openshell.middleware.v1.HttpResponseHookPreflight.decode(reader, reader.size(), $undefined, _depth + 1, message.preflight);
                                message.event = "preflight";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.begin = $root.openshell.middleware.v1.HttpBegin.decode(reader, reader.size(), $undefined, _depth + 1, message.begin);
                                message.event = "begin";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.wholeBody = $root.openshell.middleware.v1.HttpWholeBody.decode(reader, reader.size(), $undefined, _depth + 1, message.wholeBody);
                                message.event = "wholeBody";
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                message.inputChunk = $root.openshell.middleware.v1.HttpInputChunk.decode(reader, reader.size(), $undefined, _depth + 1, message.inputChunk);
                                message.event = "inputChunk";
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                message.inputEnd = $root.openshell.middleware.v1.HttpInputEnd.decode(reader, reader.size(), $undefined, _depth + 1, message.inputEnd);
                                message.event = "inputEnd";
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                message.sessionEnd = $root.openshell.middleware.v1.MiddlewareSessionEnd.decode(reader, reader.size(), $undefined, _depth + 1, message.sessionEnd);
                                message.event = "sessionEnd";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseHookEvent;
            })();

            v1.HttpResponseHookResult = (function() {

                const HttpResponseHookResult = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseHookResult.prototype.preflightResult = null;
                HttpResponseHookResult.prototype.wholeBodyResult = null;
                HttpResponseHookResult.prototype.outputStart = null;
                HttpResponseHookResult.prototype.outputChunk = null;
                HttpResponseHookResult.prototype.finish = null;
                HttpResponseHookResult.prototype.blockDelivery = null;

                let $oneOfFields;

                $Object.defineProperty(HttpResponseHookResult.prototype, "result", {
                    get: $util.oneOfGetter($oneOfFields = ["preflightResult", "wholeBodyResult", "outputStart", "outputChunk", "finish", "blockDelivery"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpResponseHookResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.preflightResult != null && $Object.hasOwnProperty.call(message, "preflightResult"))
                        $root.openshell.middleware.v1.HttpPreflightResult.encode(message.preflightResult, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.wholeBodyResult != null && $Object.hasOwnProperty.call(message, "wholeBodyResult"))
                        $root.openshell.middleware.v1.HttpWholeBodyResult.encode(message.wholeBodyResult, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.outputStart != null && $Object.hasOwnProperty.call(message, "outputStart"))
                        $root.openshell.middleware.v1.HttpOutputStart.encode(message.outputStart, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.outputChunk != null && $Object.hasOwnProperty.call(message, "outputChunk"))
                        $root.openshell.middleware.v1.HttpOutputChunk.encode(message.outputChunk, writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.finish != null && $Object.hasOwnProperty.call(message, "finish"))
                        $root.openshell.middleware.v1.HttpFinish.encode(message.finish, writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.blockDelivery != null && $Object.hasOwnProperty.call(message, "blockDelivery"))
                        $root.openshell.middleware.v1.HttpDenial.encode(message.blockDelivery, writer.uint32(50).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseHookResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseHookResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.preflightResult = $root.openshell.middleware.v1.HttpPreflightResult.decode(reader, reader.size(), $undefined, _depth + 1, message.preflightResult);
                                message.result = "preflightResult";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.wholeBodyResult = $root.openshell.middleware.v1.HttpWholeBodyResult.decode(reader, reader.size(), $undefined, _depth + 1, message.wholeBodyResult);
                                message.result = "wholeBodyResult";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.outputStart = $root.openshell.middleware.v1.HttpOutputStart.decode(reader, reader.size(), $undefined, _depth + 1, message.outputStart);
                                message.result = "outputStart";
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                message.outputChunk = $root.openshell.middleware.v1.HttpOutputChunk.decode(reader, reader.size(), $undefined, _depth + 1, message.outputChunk);
                                message.result = "outputChunk";
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                message.finish = $root.openshell.middleware.v1.HttpFinish.decode(reader, reader.size(), $undefined, _depth + 1, message.finish);
                                message.result = "finish";
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                message.blockDelivery = $root.openshell.middleware.v1.HttpDenial.decode(reader, reader.size(), $undefined, _depth + 1, message.blockDelivery);
                                message.result = "blockDelivery";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseHookResult;
            })();

            v1.HttpResponseHookPreflight = (function() {

                const HttpResponseHookPreflight = function (properties) {
                    this.permittedBodyModes = [];
                    this.unavailableBodyModes = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseHookPreflight.prototype.response = null;
                HttpResponseHookPreflight.prototype.phase = 0;
                HttpResponseHookPreflight.prototype.context = null;
                HttpResponseHookPreflight.prototype.middlewareName = "";
                HttpResponseHookPreflight.prototype.config = null;
                HttpResponseHookPreflight.prototype.permittedBodyModes = $util.emptyArray;
                HttpResponseHookPreflight.prototype.unavailableBodyModes = $util.emptyArray;
                HttpResponseHookPreflight.prototype.limits = null;
                HttpResponseHookPreflight.prototype.declaredBodyBytes = null;

                let $oneOfFields;

                // Virtual OneOf for proto3 optional field
                $Object.defineProperty(HttpResponseHookPreflight.prototype, "_declaredBodyBytes", {
                    get: $util.oneOfGetter($oneOfFields = ["declaredBodyBytes"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpResponseHookPreflight.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.response != null && $Object.hasOwnProperty.call(message, "response"))
                        $root.openshell.middleware.v1.HttpResponsePreflightHead.encode(message.response, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.phase != null && $Object.hasOwnProperty.call(message, "phase") && message.phase !== 0)
                        writer.uint32(16).int32(message.phase);
                    if (message.context != null && $Object.hasOwnProperty.call(message, "context"))
                        $root.openshell.middleware.v1.RequestContext.encode(message.context, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.middlewareName != null && $Object.hasOwnProperty.call(message, "middlewareName") && message.middlewareName !== "")
                        writer.uint32(34).string(message.middlewareName);
                    if (message.config != null && $Object.hasOwnProperty.call(message, "config"))
                        $root.google.protobuf.Struct.encode(message.config, writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.permittedBodyModes != null && message.permittedBodyModes.length)
                        writer.uint32(50).int32s(message.permittedBodyModes);
                    if (message.unavailableBodyModes != null && message.unavailableBodyModes.length)
                        for (let i = 0; i < message.unavailableBodyModes.length; ++i)
                            $root.openshell.middleware.v1.HttpBodyModeUnavailable.encode(message.unavailableBodyModes[i], writer.uint32(58).fork(), _depth + 1).ldelim();
                    if (message.limits != null && $Object.hasOwnProperty.call(message, "limits"))
                        $root.openshell.middleware.v1.HttpBodyLimits.encode(message.limits, writer.uint32(66).fork(), _depth + 1).ldelim();
                    if (message.declaredBodyBytes != null && $Object.hasOwnProperty.call(message, "declaredBodyBytes"))
                        writer.uint32(72).uint64(message.declaredBodyBytes);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseHookPreflight.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseHookPreflight();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.response = $root.openshell.middleware.v1.HttpResponsePreflightHead.decode(reader, reader.size(), $undefined, _depth + 1, message.response);
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.phase = value;
                                else
                                    delete message.phase;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.context = $root.openshell.middleware.v1.RequestContext.decode(reader, reader.size(), $undefined, _depth + 1, message.context);
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.middlewareName = value;
                                else
                                    delete message.middlewareName;
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                message.config = $root.google.protobuf.Struct.decode(reader, reader.size(), $undefined, _depth + 1, message.config);
                                continue;
                            }
                        case 6: {
                                if (wireType === 2) {
                                    if (!(message.permittedBodyModes && message.permittedBodyModes.length))
                                        message.permittedBodyModes = [];
                                    reader.int32s(message.permittedBodyModes);
                                    continue;
                                }
                                if (wireType !== 0)
                                    break;
                                if (!(message.permittedBodyModes && message.permittedBodyModes.length))
                                    message.permittedBodyModes = [];
                                message.permittedBodyModes.push(reader.int32());
                                continue;
                            }
                        case 7: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.unavailableBodyModes && message.unavailableBodyModes.length))
                                    message.unavailableBodyModes = [];
                                message.unavailableBodyModes.push($root.openshell.middleware.v1.HttpBodyModeUnavailable.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 8: {
                                if (wireType !== 2)
                                    break;
                                message.limits = $root.openshell.middleware.v1.HttpBodyLimits.decode(reader, reader.size(), $undefined, _depth + 1, message.limits);
                                continue;
                            }
                        case 9: {
                                if (wireType !== 0)
                                    break;
                                message.declaredBodyBytes = reader.uint64();
                                message._declaredBodyBytes = "declaredBodyBytes";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseHookPreflight;
            })();

            v1.HttpRequestPreflightHead = (function() {

                const HttpRequestPreflightHead = function (properties) {
                    this.headers = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpRequestPreflightHead.prototype.target = null;
                HttpRequestPreflightHead.prototype.headers = $util.emptyArray;

                HttpRequestPreflightHead.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.target != null && $Object.hasOwnProperty.call(message, "target"))
                        $root.openshell.middleware.v1.HttpRequestTarget.encode(message.target, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.headers != null && message.headers.length)
                        for (let i = 0; i < message.headers.length; ++i)
                            $root.openshell.middleware.v1.HttpHeader.encode(message.headers[i], writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpRequestPreflightHead.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpRequestPreflightHead();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.target = $root.openshell.middleware.v1.HttpRequestTarget.decode(reader, reader.size(), $undefined, _depth + 1, message.target);
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headers && message.headers.length))
                                    message.headers = [];
                                message.headers.push($root.openshell.middleware.v1.HttpHeader.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpRequestPreflightHead;
            })();

            v1.HttpResponsePreflightHead = (function() {

                const HttpResponsePreflightHead = function (properties) {
                    this.headers = [];
                    this.requestHeaders = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponsePreflightHead.prototype.target = null;
                HttpResponsePreflightHead.prototype.statusCode = 0;
                HttpResponsePreflightHead.prototype.headers = $util.emptyArray;
                HttpResponsePreflightHead.prototype.requestHeaders = $util.emptyArray;

                HttpResponsePreflightHead.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.target != null && $Object.hasOwnProperty.call(message, "target"))
                        $root.openshell.middleware.v1.HttpRequestTarget.encode(message.target, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.statusCode != null && $Object.hasOwnProperty.call(message, "statusCode") && message.statusCode !== 0)
                        writer.uint32(16).uint32(message.statusCode);
                    if (message.headers != null && message.headers.length)
                        for (let i = 0; i < message.headers.length; ++i)
                            $root.openshell.middleware.v1.HttpHeader.encode(message.headers[i], writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.requestHeaders != null && message.requestHeaders.length)
                        for (let i = 0; i < message.requestHeaders.length; ++i)
                            $root.openshell.middleware.v1.HttpHeader.encode(message.requestHeaders[i], writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponsePreflightHead.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponsePreflightHead();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.target = $root.openshell.middleware.v1.HttpRequestTarget.decode(reader, reader.size(), $undefined, _depth + 1, message.target);
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.uint32())
                                    message.statusCode = value;
                                else
                                    delete message.statusCode;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headers && message.headers.length))
                                    message.headers = [];
                                message.headers.push($root.openshell.middleware.v1.HttpHeader.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.requestHeaders && message.requestHeaders.length))
                                    message.requestHeaders = [];
                                message.requestHeaders.push($root.openshell.middleware.v1.HttpHeader.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponsePreflightHead;
            })();

            v1.HttpBodyMode = (function() {
                const valuesById = $Object.create(null), values = $Object.create(valuesById);
                values[valuesById[0] = "HTTP_BODY_MODE_UNSPECIFIED"] = 0;
                values[valuesById[1] = "HTTP_BODY_MODE_WHOLE_BODY"] = 1;
                values[valuesById[2] = "HTTP_BODY_MODE_DUPLEX"] = 2;
                return values;
            })();

            v1.HttpBodyModeUnavailable = (function() {

                const HttpBodyModeUnavailable = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpBodyModeUnavailable.prototype.mode = 0;
                HttpBodyModeUnavailable.prototype.reason = 0;

                HttpBodyModeUnavailable.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.mode != null && $Object.hasOwnProperty.call(message, "mode") && message.mode !== 0)
                        writer.uint32(8).int32(message.mode);
                    if (message.reason != null && $Object.hasOwnProperty.call(message, "reason") && message.reason !== 0)
                        writer.uint32(16).int32(message.reason);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpBodyModeUnavailable.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpBodyModeUnavailable();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.mode = value;
                                else
                                    delete message.mode;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.reason = value;
                                else
                                    delete message.reason;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpBodyModeUnavailable;
            })();

            v1.HttpBodyUnavailableReason = (function() {
                const valuesById = $Object.create(null), values = $Object.create(valuesById);
                values[valuesById[0] = "HTTP_BODY_UNAVAILABLE_REASON_UNSPECIFIED"] = 0;
                values[valuesById[1] = "HTTP_BODY_UNAVAILABLE_REASON_BODYLESS"] = 1;
                values[valuesById[2] = "HTTP_BODY_UNAVAILABLE_REASON_PARTIAL"] = 2;
                values[valuesById[3] = "HTTP_BODY_UNAVAILABLE_REASON_NO_TRANSFORM"] = 3;
                values[valuesById[4] = "HTTP_BODY_UNAVAILABLE_REASON_ENCODED"] = 4;
                values[valuesById[5] = "HTTP_BODY_UNAVAILABLE_REASON_OVER_LIMIT"] = 5;
                values[valuesById[6] = "HTTP_BODY_UNAVAILABLE_REASON_OPEN_ENDED"] = 6;
                values[valuesById[7] = "HTTP_BODY_UNAVAILABLE_REASON_TRUNCATION_UNDETECTABLE"] = 7;
                return values;
            })();

            v1.HttpBodyLimits = (function() {

                const HttpBodyLimits = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpBodyLimits.prototype.maxChunkBytes = $util.Long ? $util.Long.fromBits(0,0,true) : 0;
                HttpBodyLimits.prototype.maxWholeBodyBytes = $util.Long ? $util.Long.fromBits(0,0,true) : 0;
                HttpBodyLimits.prototype.idleTimeout = null;
                HttpBodyLimits.prototype.maxOutputBodyBytes = null;

                let $oneOfFields;

                // Virtual OneOf for proto3 optional field
                $Object.defineProperty(HttpBodyLimits.prototype, "_maxOutputBodyBytes", {
                    get: $util.oneOfGetter($oneOfFields = ["maxOutputBodyBytes"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpBodyLimits.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.maxChunkBytes != null && $Object.hasOwnProperty.call(message, "maxChunkBytes") && (typeof message.maxChunkBytes === "object" ? message.maxChunkBytes.low || message.maxChunkBytes.high : message.maxChunkBytes !== 0))
                        writer.uint32(8).uint64(message.maxChunkBytes);
                    if (message.maxWholeBodyBytes != null && $Object.hasOwnProperty.call(message, "maxWholeBodyBytes") && (typeof message.maxWholeBodyBytes === "object" ? message.maxWholeBodyBytes.low || message.maxWholeBodyBytes.high : message.maxWholeBodyBytes !== 0))
                        writer.uint32(16).uint64(message.maxWholeBodyBytes);
                    if (message.idleTimeout != null && $Object.hasOwnProperty.call(message, "idleTimeout"))
                        $root.google.protobuf.Duration.encode(message.idleTimeout, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.maxOutputBodyBytes != null && $Object.hasOwnProperty.call(message, "maxOutputBodyBytes"))
                        writer.uint32(32).uint64(message.maxOutputBodyBytes);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpBodyLimits.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpBodyLimits();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (typeof (value = reader.uint64()) === "object" ? value.low || value.high : value !== 0)
                                    message.maxChunkBytes = value;
                                else
                                    delete message.maxChunkBytes;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                if (typeof (value = reader.uint64()) === "object" ? value.low || value.high : value !== 0)
                                    message.maxWholeBodyBytes = value;
                                else
                                    delete message.maxWholeBodyBytes;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.idleTimeout = $root.google.protobuf.Duration.decode(reader, reader.size(), $undefined, _depth + 1, message.idleTimeout);
                                continue;
                            }
                        case 4: {
                                if (wireType !== 0)
                                    break;
                                message.maxOutputBodyBytes = reader.uint64();
                                message._maxOutputBodyBytes = "maxOutputBodyBytes";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpBodyLimits;
            })();

            v1.HttpPreflightResult = (function() {

                const HttpPreflightResult = function (properties) {
                    this.headerMutations = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpPreflightResult.prototype.continueWithoutBody = null;
                HttpPreflightResult.prototype.inspect = null;
                HttpPreflightResult.prototype.headerMutations = $util.emptyArray;
                HttpPreflightResult.prototype.diagnostics = null;

                let $oneOfFields;

                $Object.defineProperty(HttpPreflightResult.prototype, "decision", {
                    get: $util.oneOfGetter($oneOfFields = ["continueWithoutBody", "inspect"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpPreflightResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.continueWithoutBody != null && $Object.hasOwnProperty.call(message, "continueWithoutBody"))
                        $root.openshell.middleware.v1.HttpContinue.encode(message.continueWithoutBody, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.inspect != null && $Object.hasOwnProperty.call(message, "inspect"))
                        $root.openshell.middleware.v1.HttpInspect.encode(message.inspect, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.headerMutations != null && message.headerMutations.length)
                        for (let i = 0; i < message.headerMutations.length; ++i)
                            $root.openshell.middleware.v1.HeaderMutation.encode(message.headerMutations[i], writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.diagnostics != null && $Object.hasOwnProperty.call(message, "diagnostics"))
                        $root.openshell.middleware.v1.MiddlewareDiagnostics.encode(message.diagnostics, writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpPreflightResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpPreflightResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.continueWithoutBody = $root.openshell.middleware.v1.HttpContinue.decode(reader, reader.size(), $undefined, _depth + 1, message.continueWithoutBody);
                                message.decision = "continueWithoutBody";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.inspect = $root.openshell.middleware.v1.HttpInspect.decode(reader, reader.size(), $undefined, _depth + 1, message.inspect);
                                message.decision = "inspect";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headerMutations && message.headerMutations.length))
                                    message.headerMutations = [];
                                message.headerMutations.push($root.openshell.middleware.v1.HeaderMutation.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                message.diagnostics = $root.openshell.middleware.v1.MiddlewareDiagnostics.decode(reader, reader.size(), $undefined, _depth + 1, message.diagnostics);
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpPreflightResult;
            })();

            v1.HttpContinue = (function() {

                const HttpContinue = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpContinue.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpContinue.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpContinue();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        reader.skipType(tag & 7, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpContinue;
            })();

            v1.HttpInspect = (function() {

                const HttpInspect = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpInspect.prototype.wholeBody = null;
                HttpInspect.prototype.duplex = null;

                let $oneOfFields;

                $Object.defineProperty(HttpInspect.prototype, "mode", {
                    get: $util.oneOfGetter($oneOfFields = ["wholeBody", "duplex"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpInspect.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.wholeBody != null && $Object.hasOwnProperty.call(message, "wholeBody"))
                        $root.openshell.middleware.v1.HttpWholeBodyMode.encode(message.wholeBody, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.duplex != null && $Object.hasOwnProperty.call(message, "duplex"))
                        $root.openshell.middleware.v1.HttpDuplexMode.encode(message.duplex, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpInspect.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpInspect();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.wholeBody = $root.openshell.middleware.v1.HttpWholeBodyMode.decode(reader, reader.size(), $undefined, _depth + 1, message.wholeBody);
                                message.mode = "wholeBody";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.duplex = $root.openshell.middleware.v1.HttpDuplexMode.decode(reader, reader.size(), $undefined, _depth + 1, message.duplex);
                                message.mode = "duplex";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpInspect;
            })();

            v1.HttpWholeBodyMode = (function() {

                const HttpWholeBodyMode = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpWholeBodyMode.prototype.maxBodyBytes = $util.Long ? $util.Long.fromBits(0,0,true) : 0;

                HttpWholeBodyMode.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.maxBodyBytes != null && $Object.hasOwnProperty.call(message, "maxBodyBytes") && (typeof message.maxBodyBytes === "object" ? message.maxBodyBytes.low || message.maxBodyBytes.high : message.maxBodyBytes !== 0))
                        writer.uint32(8).uint64(message.maxBodyBytes);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpWholeBodyMode.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpWholeBodyMode();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (typeof (value = reader.uint64()) === "object" ? value.low || value.high : value !== 0)
                                    message.maxBodyBytes = value;
                                else
                                    delete message.maxBodyBytes;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpWholeBodyMode;
            })();

            v1.HttpDuplexMode = (function() {

                const HttpDuplexMode = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpDuplexMode.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpDuplexMode.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpDuplexMode();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        reader.skipType(tag & 7, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpDuplexMode;
            })();

            v1.HttpBegin = (function() {

                const HttpBegin = function (properties) {
                    this.headers = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpBegin.prototype.headers = $util.emptyArray;

                HttpBegin.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.headers != null && message.headers.length)
                        for (let i = 0; i < message.headers.length; ++i)
                            $root.openshell.middleware.v1.HttpHeader.encode(message.headers[i], writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpBegin.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpBegin();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headers && message.headers.length))
                                    message.headers = [];
                                message.headers.push($root.openshell.middleware.v1.HttpHeader.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpBegin;
            })();

            v1.HttpWholeBody = (function() {

                const HttpWholeBody = function (properties) {
                    this.trailers = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpWholeBody.prototype.data = $util.newBuffer([]);
                HttpWholeBody.prototype.trailers = $util.emptyArray;

                HttpWholeBody.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.data != null && $Object.hasOwnProperty.call(message, "data") && message.data.length)
                        writer.uint32(10).bytes(message.data);
                    if (message.trailers != null && message.trailers.length)
                        for (let i = 0; i < message.trailers.length; ++i)
                            $root.openshell.middleware.v1.HttpHeader.encode(message.trailers[i], writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpWholeBody.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpWholeBody();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.bytes()).length)
                                    message.data = value;
                                else
                                    delete message.data;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.trailers && message.trailers.length))
                                    message.trailers = [];
                                message.trailers.push($root.openshell.middleware.v1.HttpHeader.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpWholeBody;
            })();

            v1.HttpWholeBodyResult = (function() {

                const HttpWholeBodyResult = function (properties) {
                    this.headerMutations = [];
                    this.trailerMutations = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpWholeBodyResult.prototype.unchanged = null;
                HttpWholeBodyResult.prototype.replacement = null;
                HttpWholeBodyResult.prototype.headerMutations = $util.emptyArray;
                HttpWholeBodyResult.prototype.trailerMutations = $util.emptyArray;
                HttpWholeBodyResult.prototype.diagnostics = null;

                let $oneOfFields;

                $Object.defineProperty(HttpWholeBodyResult.prototype, "body", {
                    get: $util.oneOfGetter($oneOfFields = ["unchanged", "replacement"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpWholeBodyResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.unchanged != null && $Object.hasOwnProperty.call(message, "unchanged"))
                        $root.openshell.middleware.v1.HttpUnchanged.encode(message.unchanged, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.replacement != null && $Object.hasOwnProperty.call(message, "replacement"))
                        writer.uint32(18).bytes(message.replacement);
                    if (message.headerMutations != null && message.headerMutations.length)
                        for (let i = 0; i < message.headerMutations.length; ++i)
                            $root.openshell.middleware.v1.HeaderMutation.encode(message.headerMutations[i], writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.trailerMutations != null && message.trailerMutations.length)
                        for (let i = 0; i < message.trailerMutations.length; ++i)
                            $root.openshell.middleware.v1.HeaderMutation.encode(message.trailerMutations[i], writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.diagnostics != null && $Object.hasOwnProperty.call(message, "diagnostics"))
                        $root.openshell.middleware.v1.MiddlewareDiagnostics.encode(message.diagnostics, writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpWholeBodyResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpWholeBodyResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.unchanged = $root.openshell.middleware.v1.HttpUnchanged.decode(reader, reader.size(), $undefined, _depth + 1, message.unchanged);
                                message.body = "unchanged";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.replacement = reader.bytes();
                                message.body = "replacement";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headerMutations && message.headerMutations.length))
                                    message.headerMutations = [];
                                message.headerMutations.push($root.openshell.middleware.v1.HeaderMutation.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.trailerMutations && message.trailerMutations.length))
                                    message.trailerMutations = [];
                                message.trailerMutations.push($root.openshell.middleware.v1.HeaderMutation.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                message.diagnostics = $root.openshell.middleware.v1.MiddlewareDiagnostics.decode(reader, reader.size(), $undefined, _depth + 1, message.diagnostics);
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpWholeBodyResult;
            })();

            v1.HttpUnchanged = (function() {

                const HttpUnchanged = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpUnchanged.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpUnchanged.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpUnchanged();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        reader.skipType(tag & 7, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpUnchanged;
            })();

            v1.HttpInputChunk = (function() {

                const HttpInputChunk = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpInputChunk.prototype.data = $util.newBuffer([]);

                HttpInputChunk.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.data != null && $Object.hasOwnProperty.call(message, "data") && message.data.length)
                        writer.uint32(10).bytes(message.data);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpInputChunk.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpInputChunk();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.bytes()).length)
                                    message.data = value;
                                else
                                    delete message.data;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpInputChunk;
            })();

            v1.HttpInputEnd = (function() {

                const HttpInputEnd = function (properties) {
                    this.trailers = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpInputEnd.prototype.trailers = $util.emptyArray;

                HttpInputEnd.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.trailers != null && message.trailers.length)
                        for (let i = 0; i < message.trailers.length; ++i)
                            $root.openshell.middleware.v1.HttpHeader.encode(message.trailers[i], writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpInputEnd.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpInputEnd();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.trailers && message.trailers.length))
                                    message.trailers = [];
                                message.trailers.push($root.openshell.middleware.v1.HttpHeader.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpInputEnd;
            })();

            v1.HttpOutputStart = (function() {

                const HttpOutputStart = function (properties) {
                    this.headerMutations = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpOutputStart.prototype.headerMutations = $util.emptyArray;
                HttpOutputStart.prototype.outputBodyBytes = null;

                let $oneOfFields;

                // Virtual OneOf for proto3 optional field
                $Object.defineProperty(HttpOutputStart.prototype, "_outputBodyBytes", {
                    get: $util.oneOfGetter($oneOfFields = ["outputBodyBytes"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpOutputStart.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.headerMutations != null && message.headerMutations.length)
                        for (let i = 0; i < message.headerMutations.length; ++i)
                            $root.openshell.middleware.v1.HeaderMutation.encode(message.headerMutations[i], writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.outputBodyBytes != null && $Object.hasOwnProperty.call(message, "outputBodyBytes"))
                        writer.uint32(16).uint64(message.outputBodyBytes);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpOutputStart.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpOutputStart();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headerMutations && message.headerMutations.length))
                                    message.headerMutations = [];
                                message.headerMutations.push($root.openshell.middleware.v1.HeaderMutation.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                message.outputBodyBytes = reader.uint64();
                                message._outputBodyBytes = "outputBodyBytes";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpOutputStart;
            })();

            v1.HttpOutputChunk = (function() {

                const HttpOutputChunk = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpOutputChunk.prototype.data = $util.newBuffer([]);

                HttpOutputChunk.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.data != null && $Object.hasOwnProperty.call(message, "data") && message.data.length)
                        writer.uint32(10).bytes(message.data);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpOutputChunk.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpOutputChunk();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.bytes()).length)
                                    message.data = value;
                                else
                                    delete message.data;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpOutputChunk;
            })();

            v1.HttpFinish = (function() {

                const HttpFinish = function (properties) {
                    this.trailerMutations = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpFinish.prototype.trailerMutations = $util.emptyArray;
                HttpFinish.prototype.diagnostics = null;

                HttpFinish.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.trailerMutations != null && message.trailerMutations.length)
                        for (let i = 0; i < message.trailerMutations.length; ++i)
                            $root.openshell.middleware.v1.HeaderMutation.encode(message.trailerMutations[i], writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.diagnostics != null && $Object.hasOwnProperty.call(message, "diagnostics"))
                        $root.openshell.middleware.v1.MiddlewareDiagnostics.encode(message.diagnostics, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpFinish.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpFinish();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.trailerMutations && message.trailerMutations.length))
                                    message.trailerMutations = [];
                                message.trailerMutations.push($root.openshell.middleware.v1.HeaderMutation.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.diagnostics = $root.openshell.middleware.v1.MiddlewareDiagnostics.decode(reader, reader.size(), $undefined, _depth + 1, message.diagnostics);
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpFinish;
            })();

            v1.HttpDenial = (function() {

                const HttpDenial = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpDenial.prototype.diagnostics = null;

                HttpDenial.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.diagnostics != null && $Object.hasOwnProperty.call(message, "diagnostics"))
                        $root.openshell.middleware.v1.MiddlewareDiagnostics.encode(message.diagnostics, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpDenial.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpDenial();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.diagnostics = $root.openshell.middleware.v1.MiddlewareDiagnostics.decode(reader, reader.size(), $undefined, _depth + 1, message.diagnostics);
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpDenial;
            })();

            v1.MiddlewareDiagnostics = (function() {

                const MiddlewareDiagnostics = function (properties) {
                    this.findings = [];
                    this.metadata = {};
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                MiddlewareDiagnostics.prototype.reason = "";
                MiddlewareDiagnostics.prototype.reasonCode = "";
                MiddlewareDiagnostics.prototype.findings = $util.emptyArray;
                MiddlewareDiagnostics.prototype.metadata = $util.emptyObject;

                MiddlewareDiagnostics.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.reason != null && $Object.hasOwnProperty.call(message, "reason") && message.reason !== "")
                        writer.uint32(10).string(message.reason);
                    if (message.reasonCode != null && $Object.hasOwnProperty.call(message, "reasonCode") && message.reasonCode !== "")
                        writer.uint32(18).string(message.reasonCode);
                    if (message.findings != null && message.findings.length)
                        for (let i = 0; i < message.findings.length; ++i)
                            $root.openshell.middleware.v1.Finding.encode(message.findings[i], writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.metadata != null && $Object.hasOwnProperty.call(message, "metadata"))
                        for (let keys = $Object.keys(message.metadata), i = 0; i < keys.length; ++i)
                            writer.uint32(34).fork().uint32(10).string(keys[i]).uint32(18).string(message.metadata[keys[i]]).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                MiddlewareDiagnostics.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, key, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.MiddlewareDiagnostics();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reason = value;
                                else
                                    delete message.reason;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reasonCode = value;
                                else
                                    delete message.reasonCode;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.findings && message.findings.length))
                                    message.findings = [];
                                message.findings.push($root.openshell.middleware.v1.Finding.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if (message.metadata === $util.emptyObject)
                                    message.metadata = {};
                                let end2 = reader.size() + reader.pos;
                                if (end2 > reader.len)
                                    throw $RangeError("index out of range");
                                reader.len = end2;
                                key = "";
                                value = "";
                                while (reader.pos < end2) {
                                    let tag2 = reader.tag();
                                    wireType = tag2 & 7;
                                    switch (tag2 >>>= 3) {
                                    case 1:
                                        if (wireType !== 2)
                                            break;
                                        key = reader.stringVerify();
                                        continue;
                                    case 2:
                                        if (wireType !== 2)
                                            break;
                                        value = reader.stringVerify();
                                        continue;
                                    }
                                    reader.skipType(wireType, _depth, tag2);
                                }
                                if (reader.pos !== end2)
                                    throw $RangeError("index out of range");
                                reader.len = end;
                                if (key === "__proto__")
                                    $util.makeProp(message.metadata, key);
                                message.metadata[key] = value;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return MiddlewareDiagnostics;
            })();

            v1.MiddlewareDescribeRequest = (function() {

                const MiddlewareDescribeRequest = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                MiddlewareDescribeRequest.prototype.gateway = null;

                MiddlewareDescribeRequest.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.gateway != null && $Object.hasOwnProperty.call(message, "gateway"))
                        $root.openshell.extension.v1.PeerMetadata.encode(message.gateway, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                MiddlewareDescribeRequest.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.MiddlewareDescribeRequest();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.gateway = $root.openshell.extension.v1.PeerMetadata.decode(reader, reader.size(), $undefined, _depth + 1, message.gateway);
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return MiddlewareDescribeRequest;
            })();

            v1.MiddlewareManifest = (function() {

                const MiddlewareManifest = function (properties) {
                    this.bindings = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                MiddlewareManifest.prototype.name = "";
                MiddlewareManifest.prototype.serviceVersion = "";
                MiddlewareManifest.prototype.bindings = $util.emptyArray;
                MiddlewareManifest.prototype.expectedAudience = "";
                MiddlewareManifest.prototype.extension = null;

                MiddlewareManifest.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.name != null && $Object.hasOwnProperty.call(message, "name") && message.name !== "")
                        writer.uint32(10).string(message.name);
                    if (message.serviceVersion != null && $Object.hasOwnProperty.call(message, "serviceVersion") && message.serviceVersion !== "")
                        writer.uint32(18).string(message.serviceVersion);
                    if (message.bindings != null && message.bindings.length)
                        for (let i = 0; i < message.bindings.length; ++i)
                            $root.openshell.middleware.v1.MiddlewareBinding.encode(message.bindings[i], writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.expectedAudience != null && $Object.hasOwnProperty.call(message, "expectedAudience") && message.expectedAudience !== "")
                        writer.uint32(34).string(message.expectedAudience);
                    if (message.extension != null && $Object.hasOwnProperty.call(message, "extension"))
                        $root.openshell.extension.v1.PeerMetadata.encode(message.extension, writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                MiddlewareManifest.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.MiddlewareManifest();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.name = value;
                                else
                                    delete message.name;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.serviceVersion = value;
                                else
                                    delete message.serviceVersion;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.bindings && message.bindings.length))
                                    message.bindings = [];
                                message.bindings.push($root.openshell.middleware.v1.MiddlewareBinding.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.expectedAudience = value;
                                else
                                    delete message.expectedAudience;
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                message.extension = $root.openshell.extension.v1.PeerMetadata.decode(reader, reader.size(), $undefined, _depth + 1, message.extension);
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return MiddlewareManifest;
            })();

            v1.MiddlewareBinding = (function() {

                const MiddlewareBinding = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                MiddlewareBinding.prototype.operation = 0;
                MiddlewareBinding.prototype.phase = 0;
                MiddlewareBinding.prototype.maxPayloadBytes = $util.Long ? $util.Long.fromBits(0,0,true) : 0;
                MiddlewareBinding.prototype.requestTimeout = null;

                MiddlewareBinding.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.operation != null && $Object.hasOwnProperty.call(message, "operation") && message.operation !== 0)
                        writer.uint32(8).int32(message.operation);
                    if (message.phase != null && $Object.hasOwnProperty.call(message, "phase") && message.phase !== 0)
                        writer.uint32(16).int32(message.phase);
                    if (message.maxPayloadBytes != null && $Object.hasOwnProperty.call(message, "maxPayloadBytes") && (typeof message.maxPayloadBytes === "object" ? message.maxPayloadBytes.low || message.maxPayloadBytes.high : message.maxPayloadBytes !== 0))
                        writer.uint32(24).uint64(message.maxPayloadBytes);
                    if (message.requestTimeout != null && $Object.hasOwnProperty.call(message, "requestTimeout"))
                        $root.google.protobuf.Duration.encode(message.requestTimeout, writer.uint32(834).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                MiddlewareBinding.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.MiddlewareBinding();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.operation = value;
                                else
                                    delete message.operation;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.phase = value;
                                else
                                    delete message.phase;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 0)
                                    break;
                                if (typeof (value = reader.uint64()) === "object" ? value.low || value.high : value !== 0)
                                    message.maxPayloadBytes = value;
                                else
                                    delete message.maxPayloadBytes;
                                continue;
                            }
                        case 104: {
                                if (wireType !== 2)
                                    break;
                                message.requestTimeout = $root.google.protobuf.Duration.decode(reader, reader.size(), $undefined, _depth + 1, message.requestTimeout);
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return MiddlewareBinding;
            })();

            v1.SupervisorMiddlewareOperation = (function() {
                const valuesById = $Object.create(null), values = $Object.create(valuesById);
                values[valuesById[0] = "SUPERVISOR_MIDDLEWARE_OPERATION_UNSPECIFIED"] = 0;
                values[valuesById[1] = "SUPERVISOR_MIDDLEWARE_OPERATION_HTTP_REQUEST"] = 1;
                values[valuesById[2] = "SUPERVISOR_MIDDLEWARE_OPERATION_WEBSOCKET_MESSAGE"] = 2;
                values[valuesById[3] = "SUPERVISOR_MIDDLEWARE_OPERATION_HTTP_RESPONSE"] = 3;
                return values;
            })();

            v1.SupervisorMiddlewarePhase = (function() {
                const valuesById = $Object.create(null), values = $Object.create(valuesById);
                values[valuesById[0] = "SUPERVISOR_MIDDLEWARE_PHASE_UNSPECIFIED"] = 0;
                values[valuesById[1] = "SUPERVISOR_MIDDLEWARE_PHASE_PRE_CREDENTIALS"] = 1;
                values[valuesById[2] = "SUPERVISOR_MIDDLEWARE_PHASE_PRE_RETURN"] = 2;
                return values;
            })();

            v1.ValidateConfigRequest = (function() {

                const ValidateConfigRequest = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                ValidateConfigRequest.prototype.config = null;
                ValidateConfigRequest.prototype.middlewareName = "";

                ValidateConfigRequest.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.config != null && $Object.hasOwnProperty.call(message, "config"))
                        $root.google.protobuf.Struct.encode(message.config, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.middlewareName != null && $Object.hasOwnProperty.call(message, "middlewareName") && message.middlewareName !== "")
                        writer.uint32(18).string(message.middlewareName);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                ValidateConfigRequest.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.ValidateConfigRequest();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.config = $root.google.protobuf.Struct.decode(reader, reader.size(), $undefined, _depth + 1, message.config);
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.middlewareName = value;
                                else
                                    delete message.middlewareName;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return ValidateConfigRequest;
            })();

            v1.ValidateConfigResponse = (function() {

                const ValidateConfigResponse = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                ValidateConfigResponse.prototype.valid = false;
                ValidateConfigResponse.prototype.reason = "";

                ValidateConfigResponse.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.valid != null && $Object.hasOwnProperty.call(message, "valid") && message.valid !== false)
                        writer.uint32(8).bool(message.valid);
                    if (message.reason != null && $Object.hasOwnProperty.call(message, "reason") && message.reason !== "")
                        writer.uint32(18).string(message.reason);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                ValidateConfigResponse.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.ValidateConfigResponse();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.bool())
                                    message.valid = value;
                                else
                                    delete message.valid;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reason = value;
                                else
                                    delete message.reason;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return ValidateConfigResponse;
            })();

            v1.RequestContext = (function() {

                const RequestContext = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                RequestContext.prototype.requestId = "";
                RequestContext.prototype.sandboxId = "";
                RequestContext.prototype.originatingProcess = null;
                RequestContext.prototype.sandbox = "";
                RequestContext.prototype.workspace = "";

                RequestContext.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.requestId != null && $Object.hasOwnProperty.call(message, "requestId") && message.requestId !== "")
                        writer.uint32(10).string(message.requestId);
                    if (message.sandboxId != null && $Object.hasOwnProperty.call(message, "sandboxId") && message.sandboxId !== "")
                        writer.uint32(18).string(message.sandboxId);
                    if (message.originatingProcess != null && $Object.hasOwnProperty.call(message, "originatingProcess"))
                        $root.openshell.middleware.v1.Process.encode(message.originatingProcess, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.sandbox != null && $Object.hasOwnProperty.call(message, "sandbox") && message.sandbox !== "")
                        writer.uint32(34).string(message.sandbox);
                    if (message.workspace != null && $Object.hasOwnProperty.call(message, "workspace") && message.workspace !== "")
                        writer.uint32(42).string(message.workspace);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                RequestContext.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.RequestContext();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.requestId = value;
                                else
                                    delete message.requestId;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.sandboxId = value;
                                else
                                    delete message.sandboxId;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.originatingProcess = $root.openshell.middleware.v1.Process.decode(reader, reader.size(), $undefined, _depth + 1, message.originatingProcess);
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.sandbox = value;
                                else
                                    delete message.sandbox;
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.workspace = value;
                                else
                                    delete message.workspace;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return RequestContext;
            })();

            v1.Process = (function() {

                const Process = function (properties) {
                    this.ancestors = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                Process.prototype.binary = "";
                Process.prototype.pid = 0;
                Process.prototype.ancestors = $util.emptyArray;

                Process.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.binary != null && $Object.hasOwnProperty.call(message, "binary") && message.binary !== "")
                        writer.uint32(10).string(message.binary);
                    if (message.pid != null && $Object.hasOwnProperty.call(message, "pid") && message.pid !== 0)
                        writer.uint32(16).uint32(message.pid);
                    if (message.ancestors != null && message.ancestors.length)
                        for (let i = 0; i < message.ancestors.length; ++i)
                            writer.uint32(26).string(message.ancestors[i]);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                Process.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.Process();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.binary = value;
                                else
                                    delete message.binary;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.uint32())
                                    message.pid = value;
                                else
                                    delete message.pid;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.ancestors && message.ancestors.length))
                                    message.ancestors = [];
                                message.ancestors.push(reader.stringVerify());
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return Process;
            })();

            v1.HttpRequestTarget = (function() {

                const HttpRequestTarget = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpRequestTarget.prototype.scheme = "";
                HttpRequestTarget.prototype.host = "";
                HttpRequestTarget.prototype.port = 0;
                HttpRequestTarget.prototype.method = "";
                HttpRequestTarget.prototype.path = "";
                HttpRequestTarget.prototype.query = "";

                HttpRequestTarget.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.scheme != null && $Object.hasOwnProperty.call(message, "scheme") && message.scheme !== "")
                        writer.uint32(10).string(message.scheme);
                    if (message.host != null && $Object.hasOwnProperty.call(message, "host") && message.host !== "")
                        writer.uint32(18).string(message.host);
                    if (message.port != null && $Object.hasOwnProperty.call(message, "port") && message.port !== 0)
                        writer.uint32(24).uint32(message.port);
                    if (message.method != null && $Object.hasOwnProperty.call(message, "method") && message.method !== "")
                        writer.uint32(34).string(message.method);
                    if (message.path != null && $Object.hasOwnProperty.call(message, "path") && message.path !== "")
                        writer.uint32(42).string(message.path);
                    if (message.query != null && $Object.hasOwnProperty.call(message, "query") && message.query !== "")
                        writer.uint32(50).string(message.query);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpRequestTarget.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpRequestTarget();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.scheme = value;
                                else
                                    delete message.scheme;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.host = value;
                                else
                                    delete message.host;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.uint32())
                                    message.port = value;
                                else
                                    delete message.port;
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.method = value;
                                else
                                    delete message.method;
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.path = value;
                                else
                                    delete message.path;
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.query = value;
                                else
                                    delete message.query;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpRequestTarget;
            })();

            v1.HttpHeader = (function() {

                const HttpHeader = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpHeader.prototype.name = "";
                HttpHeader.prototype.value = "";

                HttpHeader.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.name != null && $Object.hasOwnProperty.call(message, "name") && message.name !== "")
                        writer.uint32(10).string(message.name);
                    if (message.value != null && $Object.hasOwnProperty.call(message, "value") && message.value !== "")
                        writer.uint32(18).string(message.value);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpHeader.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpHeader();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.name = value;
                                else
                                    delete message.name;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.value = value;
                                else
                                    delete message.value;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpHeader;
            })();

            v1.HeaderMutation = (function() {

                const HeaderMutation = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HeaderMutation.prototype.write = null;
                HeaderMutation.prototype.remove = null;

                let $oneOfFields;

                $Object.defineProperty(HeaderMutation.prototype, "operation", {
                    get: $util.oneOfGetter($oneOfFields = ["write", "remove"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HeaderMutation.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.write != null && $Object.hasOwnProperty.call(message, "write"))
                        $root.openshell.middleware.v1.WriteHeader.encode(message.write, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.remove != null && $Object.hasOwnProperty.call(message, "remove"))
                        $root.openshell.middleware.v1.RemoveHeader.encode(message.remove, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HeaderMutation.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HeaderMutation();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.write = $root.openshell.middleware.v1.WriteHeader.decode(reader, reader.size(), $undefined, _depth + 1, message.write);
                                message.operation = "write";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.remove = $root.openshell.middleware.v1.RemoveHeader.decode(reader, reader.size(), $undefined, _depth + 1, message.remove);
                                message.operation = "remove";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HeaderMutation;
            })();

            v1.WriteHeader = (function() {

                const WriteHeader = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                WriteHeader.prototype.name = "";
                WriteHeader.prototype.value = "";
                WriteHeader.prototype.onExisting = 0;

                WriteHeader.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.name != null && $Object.hasOwnProperty.call(message, "name") && message.name !== "")
                        writer.uint32(10).string(message.name);
                    if (message.value != null && $Object.hasOwnProperty.call(message, "value") && message.value !== "")
                        writer.uint32(18).string(message.value);
                    if (message.onExisting != null && $Object.hasOwnProperty.call(message, "onExisting") && message.onExisting !== 0)
                        writer.uint32(24).int32(message.onExisting);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                WriteHeader.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.WriteHeader();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.name = value;
                                else
                                    delete message.name;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.value = value;
                                else
                                    delete message.value;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.onExisting = value;
                                else
                                    delete message.onExisting;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return WriteHeader;
            })();

            v1.RemoveHeader = (function() {

                const RemoveHeader = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                RemoveHeader.prototype.name = "";

                RemoveHeader.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.name != null && $Object.hasOwnProperty.call(message, "name") && message.name !== "")
                        writer.uint32(10).string(message.name);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                RemoveHeader.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.RemoveHeader();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.name = value;
                                else
                                    delete message.name;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return RemoveHeader;
            })();

            v1.ExistingHeaderAction = (function() {
                const valuesById = $Object.create(null), values = $Object.create(valuesById);
                values[valuesById[0] = "EXISTING_HEADER_ACTION_UNSPECIFIED"] = 0;
                values[valuesById[1] = "EXISTING_HEADER_ACTION_APPEND"] = 1;
                values[valuesById[2] = "EXISTING_HEADER_ACTION_OVERWRITE"] = 2;
                values[valuesById[3] = "EXISTING_HEADER_ACTION_SKIP"] = 3;
                return values;
            })();

            v1.Decision = (function() {
                const valuesById = $Object.create(null), values = $Object.create(valuesById);
                values[valuesById[0] = "DECISION_UNSPECIFIED"] = 0;
                values[valuesById[1] = "DECISION_ALLOW"] = 1;
                values[valuesById[2] = "DECISION_DENY"] = 2;
                return values;
            })();

            v1.Finding = (function() {

                const Finding = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                Finding.prototype.type = "";
                Finding.prototype.label = "";
                Finding.prototype.count = 0;
                Finding.prototype.confidence = "";
                Finding.prototype.severity = "";

                Finding.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.type != null && $Object.hasOwnProperty.call(message, "type") && message.type !== "")
                        writer.uint32(10).string(message.type);
                    if (message.label != null && $Object.hasOwnProperty.call(message, "label") && message.label !== "")
                        writer.uint32(18).string(message.label);
                    if (message.count != null && $Object.hasOwnProperty.call(message, "count") && message.count !== 0)
                        writer.uint32(24).uint32(message.count);
                    if (message.confidence != null && $Object.hasOwnProperty.call(message, "confidence") && message.confidence !== "")
                        writer.uint32(34).string(message.confidence);
                    if (message.severity != null && $Object.hasOwnProperty.call(message, "severity") && message.severity !== "")
                        writer.uint32(42).string(message.severity);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                Finding.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.Finding();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.type = value;
                                else
                                    delete message.type;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.label = value;
                                else
                                    delete message.label;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.uint32())
                                    message.count = value;
                                else
                                    delete message.count;
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.confidence = value;
                                else
                                    delete message.confidence;
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.severity = value;
                                else
                                    delete message.severity;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return Finding;
            })();

            v1.MiddlewareSessionEnd = (function() {

                const MiddlewareSessionEnd = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                MiddlewareSessionEnd.prototype.reason = 0;
                MiddlewareSessionEnd.prototype.protocolError = null;

                MiddlewareSessionEnd.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.reason != null && $Object.hasOwnProperty.call(message, "reason") && message.reason !== 0)
                        writer.uint32(8).int32(message.reason);
                    if (message.protocolError != null && $Object.hasOwnProperty.call(message, "protocolError"))
                        $root.openshell.middleware.v1.MiddlewareSessionProtocolError.encode(message.protocolError, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                MiddlewareSessionEnd.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.MiddlewareSessionEnd();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.reason = value;
                                else
                                    delete message.reason;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.protocolError = $root.openshell.middleware.v1.MiddlewareSessionProtocolError.decode(reader, reader.size(), $undefined, _depth + 1, message.protocolError);
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return MiddlewareSessionEnd;
            })();

            v1.MiddlewareSessionEndReason = (function() {
                const valuesById = $Object.create(null), values = $Object.create(valuesById);
                values[valuesById[0] = "MIDDLEWARE_SESSION_END_REASON_UNSPECIFIED"] = 0;
                values[valuesById[1] = "MIDDLEWARE_SESSION_END_REASON_NORMAL"] = 1;
                values[valuesById[2] = "MIDDLEWARE_SESSION_END_REASON_DOWNSTREAM_DISCONNECT"] = 2;
                values[valuesById[3] = "MIDDLEWARE_SESSION_END_REASON_POLICY_RELOAD"] = 3;
                values[valuesById[4] = "MIDDLEWARE_SESSION_END_REASON_MIDDLEWARE_DENIAL"] = 4;
                values[valuesById[5] = "MIDDLEWARE_SESSION_END_REASON_MIDDLEWARE_FAILURE"] = 5;
                values[valuesById[6] = "MIDDLEWARE_SESSION_END_REASON_PROTOCOL_ERROR"] = 6;
                values[valuesById[7] = "MIDDLEWARE_SESSION_END_REASON_CANCELLATION"] = 7;
                values[valuesById[8] = "MIDDLEWARE_SESSION_END_REASON_UPSTREAM_FAILURE"] = 8;
                values[valuesById[9] = "MIDDLEWARE_SESSION_END_REASON_POLICY_DENIAL"] = 9;
                values[valuesById[10] = "MIDDLEWARE_SESSION_END_REASON_STAGE_SKIPPED"] = 10;
                values[valuesById[11] = "MIDDLEWARE_SESSION_END_REASON_UPSTREAM_DISCONNECT"] = 11;
                return values;
            })();

            v1.MiddlewareSessionProtocolError = (function() {

                const MiddlewareSessionProtocolError = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                MiddlewareSessionProtocolError.prototype.webSocket = null;
                MiddlewareSessionProtocolError.prototype.middlewareExchange = null;

                let $oneOfFields;

                $Object.defineProperty(MiddlewareSessionProtocolError.prototype, "domain", {
                    get: $util.oneOfGetter($oneOfFields = ["webSocket", "middlewareExchange"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                MiddlewareSessionProtocolError.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.webSocket != null && $Object.hasOwnProperty.call(message, "webSocket"))
                        $root.openshell.middleware.v1.WebSocketProtocolError.encode(message.webSocket, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.middlewareExchange != null && $Object.hasOwnProperty.call(message, "middlewareExchange"))
                        $root.openshell.middleware.v1.MiddlewareExchangeProtocolError.encode(message.middlewareExchange, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                MiddlewareSessionProtocolError.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.MiddlewareSessionProtocolError();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.webSocket = $root.openshell.middleware.v1.WebSocketProtocolError.decode(reader, reader.size(), $undefined, _depth + 1, message.webSocket);
                                message.domain = "webSocket";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.middlewareExchange = $root.openshell.middleware.v1.MiddlewareExchangeProtocolError.decode(reader, reader.size(), $undefined, _depth + 1, message.middlewareExchange);
                                message.domain = "middlewareExchange";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return MiddlewareSessionProtocolError;
            })();

            v1.WebSocketProtocolError = (function() {

                const WebSocketProtocolError = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                WebSocketProtocolError.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                WebSocketProtocolError.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.WebSocketProtocolError();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        reader.skipType(tag & 7, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return WebSocketProtocolError;
            })();

            v1.MiddlewareExchangeProtocolError = (function() {

                const MiddlewareExchangeProtocolError = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                MiddlewareExchangeProtocolError.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                MiddlewareExchangeProtocolError.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.MiddlewareExchangeProtocolError();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        reader.skipType(tag & 7, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return MiddlewareExchangeProtocolError;
            })();

            v1.HttpRequestEvaluation = (function() {

                const HttpRequestEvaluation = function (properties) {
                    this.headers = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpRequestEvaluation.prototype.phase = 0;
                HttpRequestEvaluation.prototype.context = null;
                HttpRequestEvaluation.prototype.config = null;
                HttpRequestEvaluation.prototype.target = null;
                HttpRequestEvaluation.prototype.headers = $util.emptyArray;
                HttpRequestEvaluation.prototype.body = $util.newBuffer([]);
                HttpRequestEvaluation.prototype.middlewareName = "";

                HttpRequestEvaluation.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.phase != null && $Object.hasOwnProperty.call(message, "phase") && message.phase !== 0)
                        writer.uint32(8).int32(message.phase);
                    if (message.context != null && $Object.hasOwnProperty.call(message, "context"))
                        $root.openshell.middleware.v1.RequestContext.encode(message.context, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.config != null && $Object.hasOwnProperty.call(message, "config"))
                        $root.google.protobuf.Struct.encode(message.config, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.target != null && $Object.hasOwnProperty.call(message, "target"))
                        $root.openshell.middleware.v1.HttpRequestTarget.encode(message.target, writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.headers != null && message.headers.length)
                        for (let i = 0; i < message.headers.length; ++i)
                            $root.openshell.middleware.v1.HttpHeader.encode(message.headers[i], writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.body != null && $Object.hasOwnProperty.call(message, "body") && message.body.length)
                        writer.uint32(50).bytes(message.body);
                    if (message.middlewareName != null && $Object.hasOwnProperty.call(message, "middlewareName") && message.middlewareName !== "")
                        writer.uint32(58).string(message.middlewareName);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpRequestEvaluation.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpRequestEvaluation();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.phase = value;
                                else
                                    delete message.phase;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.context = $root.openshell.middleware.v1.RequestContext.decode(reader, reader.size(), $undefined, _depth + 1, message.context);
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.config = $root.google.protobuf.Struct.decode(reader, reader.size(), $undefined, _depth + 1, message.config);
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                message.target = $root.openshell.middleware.v1.HttpRequestTarget.decode(reader, reader.size(), $undefined, _depth + 1, message.target);
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headers && message.headers.length))
                                    message.headers = [];
                                message.headers.push($root.openshell.middleware.v1.HttpHeader.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.bytes()).length)
                                    message.body = value;
                                else
                                    delete message.body;
                                continue;
                            }
                        case 7: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.middlewareName = value;
                                else
                                    delete message.middlewareName;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpRequestEvaluation;
            })();

            v1.HttpRequestResult = (function() {

                const HttpRequestResult = function (properties) {
                    this.headerMutations = [];
                    this.findings = [];
                    this.metadata = {};
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpRequestResult.prototype.decision = 0;
                HttpRequestResult.prototype.reason = "";
                HttpRequestResult.prototype.body = $util.newBuffer([]);
                HttpRequestResult.prototype.hasBody = false;
                HttpRequestResult.prototype.headerMutations = $util.emptyArray;
                HttpRequestResult.prototype.findings = $util.emptyArray;
                HttpRequestResult.prototype.metadata = $util.emptyObject;
                HttpRequestResult.prototype.reasonCode = "";

                HttpRequestResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.decision != null && $Object.hasOwnProperty.call(message, "decision") && message.decision !== 0)
                        writer.uint32(8).int32(message.decision);
                    if (message.reason != null && $Object.hasOwnProperty.call(message, "reason") && message.reason !== "")
                        writer.uint32(18).string(message.reason);
                    if (message.body != null && $Object.hasOwnProperty.call(message, "body") && message.body.length)
                        writer.uint32(26).bytes(message.body);
                    if (message.hasBody != null && $Object.hasOwnProperty.call(message, "hasBody") && message.hasBody !== false)
                        writer.uint32(32).bool(message.hasBody);
                    if (message.headerMutations != null && message.headerMutations.length)
                        for (let i = 0; i < message.headerMutations.length; ++i)
                            $root.openshell.middleware.v1.HeaderMutation.encode(message.headerMutations[i], writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.findings != null && message.findings.length)
                        for (let i = 0; i < message.findings.length; ++i)
                            $root.openshell.middleware.v1.Finding.encode(message.findings[i], writer.uint32(50).fork(), _depth + 1).ldelim();
                    if (message.metadata != null && $Object.hasOwnProperty.call(message, "metadata"))
                        for (let keys = $Object.keys(message.metadata), i = 0; i < keys.length; ++i)
                            writer.uint32(58).fork().uint32(10).string(keys[i]).uint32(18).string(message.metadata[keys[i]]).ldelim();
                    if (message.reasonCode != null && $Object.hasOwnProperty.call(message, "reasonCode") && message.reasonCode !== "")
                        writer.uint32(66).string(message.reasonCode);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpRequestResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, key, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpRequestResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.decision = value;
                                else
                                    delete message.decision;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reason = value;
                                else
                                    delete message.reason;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.bytes()).length)
                                    message.body = value;
                                else
                                    delete message.body;
                                continue;
                            }
                        case 4: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.bool())
                                    message.hasBody = value;
                                else
                                    delete message.hasBody;
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headerMutations && message.headerMutations.length))
                                    message.headerMutations = [];
                                message.headerMutations.push($root.openshell.middleware.v1.HeaderMutation.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.findings && message.findings.length))
                                    message.findings = [];
                                message.findings.push($root.openshell.middleware.v1.Finding.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 7: {
                                if (wireType !== 2)
                                    break;
                                if (message.metadata === $util.emptyObject)
                                    message.metadata = {};
                                let end2 = reader.size() + reader.pos;
                                if (end2 > reader.len)
                                    throw $RangeError("index out of range");
                                reader.len = end2;
                                key = "";
                                value = "";
                                while (reader.pos < end2) {
                                    let tag2 = reader.tag();
                                    wireType = tag2 & 7;
                                    switch (tag2 >>>= 3) {
                                    case 1:
                                        if (wireType !== 2)
                                            break;
                                        key = reader.stringVerify();
                                        continue;
                                    case 2:
                                        if (wireType !== 2)
                                            break;
                                        value = reader.stringVerify();
                                        continue;
                                    }
                                    reader.skipType(wireType, _depth, tag2);
                                }
                                if (reader.pos !== end2)
                                    throw $RangeError("index out of range");
                                reader.len = end;
                                if (key === "__proto__")
                                    $util.makeProp(message.metadata, key);
                                message.metadata[key] = value;
                                continue;
                            }
                        case 8: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reasonCode = value;
                                else
                                    delete message.reasonCode;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpRequestResult;
            })();

            v1.HttpResponseEvent = (function() {

                const HttpResponseEvent = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseEvent.prototype.preflight = null;
                HttpResponseEvent.prototype.body = null;
                HttpResponseEvent.prototype.sessionEnd = null;
                HttpResponseEvent.prototype.trailers = null;

                let $oneOfFields;

                $Object.defineProperty(HttpResponseEvent.prototype, "event", {
                    get: $util.oneOfGetter($oneOfFields = ["preflight", "body", "sessionEnd", "trailers"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpResponseEvent.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.preflight != null && $Object.hasOwnProperty.call(message, "preflight"))
                        $root.openshell.middleware.v1.HttpResponsePreflight.encode(message.preflight, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.body != null && $Object.hasOwnProperty.call(message, "body"))
                        $root.openshell.middleware.v1.HttpResponseBodyUnit.encode(message.body, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.sessionEnd != null && $Object.hasOwnProperty.call(message, "sessionEnd"))
                        $root.openshell.middleware.v1.MiddlewareSessionEnd.encode(message.sessionEnd, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.trailers != null && $Object.hasOwnProperty.call(message, "trailers"))
                        $root.openshell.middleware.v1.HttpResponseTrailers.encode(message.trailers, writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseEvent.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseEvent();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.preflight = $root.openshell.middleware.v1.HttpResponsePreflight.decode(reader, reader.size(), $undefined, _depth + 1, message.preflight);
                                message.event = "preflight";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.body = $root.openshell.middleware.v1.HttpResponseBodyUnit.decode(reader, reader.size(), $undefined, _depth + 1, message.body);
                                message.event = "body";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.sessionEnd = $root.openshell.middleware.v1.MiddlewareSessionEnd.decode(reader, reader.size(), $undefined, _depth + 1, message.sessionEnd);
                                message.event = "sessionEnd";
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                message.trailers = $root.openshell.middleware.v1.HttpResponseTrailers.decode(reader, reader.size(), $undefined, _depth + 1, message.trailers);
                                message.event = "trailers";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseEvent;
            })();

            v1.HttpResponseEventResult = (function() {

                const HttpResponseEventResult = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseEventResult.prototype.preflightResult = null;
                HttpResponseEventResult.prototype.bodyResult = null;
                HttpResponseEventResult.prototype.trailersResult = null;

                let $oneOfFields;

                $Object.defineProperty(HttpResponseEventResult.prototype, "result", {
                    get: $util.oneOfGetter($oneOfFields = ["preflightResult", "bodyResult", "trailersResult"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpResponseEventResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.preflightResult != null && $Object.hasOwnProperty.call(message, "preflightResult"))
                        $root.openshell.middleware.v1.HttpResponsePreflightResult.encode(message.preflightResult, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.bodyResult != null && $Object.hasOwnProperty.call(message, "bodyResult"))
                        $root.openshell.middleware.v1.HttpResponseBodyResult.encode(message.bodyResult, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.trailersResult != null && $Object.hasOwnProperty.call(message, "trailersResult"))
                        $root.openshell.middleware.v1.HttpResponseTrailersResult.encode(message.trailersResult, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseEventResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseEventResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.preflightResult = $root.openshell.middleware.v1.HttpResponsePreflightResult.decode(reader, reader.size(), $undefined, _depth + 1, message.preflightResult);
                                message.result = "preflightResult";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.bodyResult = $root.openshell.middleware.v1.HttpResponseBodyResult.decode(reader, reader.size(), $undefined, _depth + 1, message.bodyResult);
                                message.result = "bodyResult";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.trailersResult = $root.openshell.middleware.v1.HttpResponseTrailersResult.decode(reader, reader.size(), $undefined, _depth + 1, message.trailersResult);
                                message.result = "trailersResult";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseEventResult;
            })();

            v1.HttpResponsePreflight = (function() {

                const HttpResponsePreflight = function (properties) {
                    this.headers = [];
                    this.permittedBodyModes = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponsePreflight.prototype.context = null;
                HttpResponsePreflight.prototype.target = null;
                HttpResponsePreflight.prototype.statusCode = 0;
                HttpResponsePreflight.prototype.headers = $util.emptyArray;
                HttpResponsePreflight.prototype.middlewareName = "";
                HttpResponsePreflight.prototype.config = null;
                HttpResponsePreflight.prototype.maxPayloadBytes = $util.Long ? $util.Long.fromBits(0,0,true) : 0;
                HttpResponsePreflight.prototype.permittedBodyModes = $util.emptyArray;

                HttpResponsePreflight.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.context != null && $Object.hasOwnProperty.call(message, "context"))
                        $root.openshell.middleware.v1.RequestContext.encode(message.context, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.target != null && $Object.hasOwnProperty.call(message, "target"))
                        $root.openshell.middleware.v1.HttpRequestTarget.encode(message.target, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.statusCode != null && $Object.hasOwnProperty.call(message, "statusCode") && message.statusCode !== 0)
                        writer.uint32(24).uint32(message.statusCode);
                    if (message.headers != null && message.headers.length)
                        for (let i = 0; i < message.headers.length; ++i)
                            $root.openshell.middleware.v1.HttpHeader.encode(message.headers[i], writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.middlewareName != null && $Object.hasOwnProperty.call(message, "middlewareName") && message.middlewareName !== "")
                        writer.uint32(42).string(message.middlewareName);
                    if (message.config != null && $Object.hasOwnProperty.call(message, "config"))
                        $root.google.protobuf.Struct.encode(message.config, writer.uint32(50).fork(), _depth + 1).ldelim();
                    if (message.maxPayloadBytes != null && $Object.hasOwnProperty.call(message, "maxPayloadBytes") && (typeof message.maxPayloadBytes === "object" ? message.maxPayloadBytes.low || message.maxPayloadBytes.high : message.maxPayloadBytes !== 0))
                        writer.uint32(56).uint64(message.maxPayloadBytes);
                    if (message.permittedBodyModes != null && message.permittedBodyModes.length)
                        writer.uint32(66).int32s(message.permittedBodyModes);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponsePreflight.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponsePreflight();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.context = $root.openshell.middleware.v1.RequestContext.decode(reader, reader.size(), $undefined, _depth + 1, message.context);
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.target = $root.openshell.middleware.v1.HttpRequestTarget.decode(reader, reader.size(), $undefined, _depth + 1, message.target);
                                continue;
                            }
                        case 3: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.uint32())
                                    message.statusCode = value;
                                else
                                    delete message.statusCode;
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headers && message.headers.length))
                                    message.headers = [];
                                message.headers.push($root.openshell.middleware.v1.HttpHeader.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.middlewareName = value;
                                else
                                    delete message.middlewareName;
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                message.config = $root.google.protobuf.Struct.decode(reader, reader.size(), $undefined, _depth + 1, message.config);
                                continue;
                            }
                        case 7: {
                                if (wireType !== 0)
                                    break;
                                if (typeof (value = reader.uint64()) === "object" ? value.low || value.high : value !== 0)
                                    message.maxPayloadBytes = value;
                                else
                                    delete message.maxPayloadBytes;
                                continue;
                            }
                        case 8: {
                                if (wireType === 2) {
                                    if (!(message.permittedBodyModes && message.permittedBodyModes.length))
                                        message.permittedBodyModes = [];
                                    reader.int32s(message.permittedBodyModes);
                                    continue;
                                }
                                if (wireType !== 0)
                                    break;
                                if (!(message.permittedBodyModes && message.permittedBodyModes.length))
                                    message.permittedBodyModes = [];
                                message.permittedBodyModes.push(reader.int32());
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponsePreflight;
            })();

            v1.HttpResponseBodyMode = (function() {
                const valuesById = $Object.create(null), values = $Object.create(valuesById);
                values[valuesById[0] = "HTTP_RESPONSE_BODY_MODE_UNSPECIFIED"] = 0;
                values[valuesById[1] = "HTTP_RESPONSE_BODY_MODE_HEADERS_ONLY"] = 1;
                values[valuesById[2] = "HTTP_RESPONSE_BODY_MODE_WHOLE_BODY_BYTES"] = 2;
                values[valuesById[3] = "HTTP_RESPONSE_BODY_MODE_STREAM_BYTES"] = 3;
                return values;
            })();

            v1.HttpResponsePreflightResult = (function() {

                const HttpResponsePreflightResult = function (properties) {
                    this.findings = [];
                    this.metadata = {};
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponsePreflightResult.prototype.skip = null;
                HttpResponsePreflightResult.prototype.inspect = null;
                HttpResponsePreflightResult.prototype.blockDelivery = null;
                HttpResponsePreflightResult.prototype.reason = "";
                HttpResponsePreflightResult.prototype.reasonCode = "";
                HttpResponsePreflightResult.prototype.findings = $util.emptyArray;
                HttpResponsePreflightResult.prototype.metadata = $util.emptyObject;

                let $oneOfFields;

                $Object.defineProperty(HttpResponsePreflightResult.prototype, "action", {
                    get: $util.oneOfGetter($oneOfFields = ["skip", "inspect", "blockDelivery"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpResponsePreflightResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.skip != null && $Object.hasOwnProperty.call(message, "skip"))
                        $root.openshell.middleware.v1.HttpResponsePreflightSkip.encode(message.skip, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.inspect != null && $Object.hasOwnProperty.call(message, "inspect"))
                        $root.openshell.middleware.v1.HttpResponsePreflightInspect.encode(message.inspect, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.reason != null && $Object.hasOwnProperty.call(message, "reason") && message.reason !== "")
                        writer.uint32(26).string(message.reason);
                    if (message.reasonCode != null && $Object.hasOwnProperty.call(message, "reasonCode") && message.reasonCode !== "")
                        writer.uint32(34).string(message.reasonCode);
                    if (message.findings != null && message.findings.length)
                        for (let i = 0; i < message.findings.length; ++i)
                            $root.openshell.middleware.v1.Finding.encode(message.findings[i], writer.uint32(42).fork(), _depth + 1).ldelim();
                    if (message.metadata != null && $Object.hasOwnProperty.call(message, "metadata"))
                        for (let keys = $Object.keys(message.metadata), i = 0; i < keys.length; ++i)
                            writer.uint32(50).fork().uint32(10).string(keys[i]).uint32(18).string(message.metadata[keys[i]]).ldelim();
                    if (message.blockDelivery != null && $Object.hasOwnProperty.call(message, "blockDelivery"))
                        $root.openshell.middleware.v1.HttpResponseBlockDelivery.encode(message.blockDelivery, writer.uint32(58).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponsePreflightResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, key, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponsePreflightResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.skip = $root.openshell.middleware.v1.HttpResponsePreflightSkip.decode(reader, reader.size(), $undefined, _depth + 1, message.skip);
                                message.action = "skip";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.inspect = $root.openshell.middleware.v1.HttpResponsePreflightInspect.decode(reader, reader.size(), $undefined, _depth + 1, message.inspect);
                                message.action = "inspect";
                                continue;
                            }
                        case 7: {
                                if (wireType !== 2)
                                    break;
                                message.blockDelivery = $root.openshell.middleware.v1.HttpResponseBlockDelivery.decode(reader, reader.size(), $undefined, _depth + 1, message.blockDelivery);
                                message.action = "blockDelivery";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reason = value;
                                else
                                    delete message.reason;
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reasonCode = value;
                                else
                                    delete message.reasonCode;
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.findings && message.findings.length))
                                    message.findings = [];
                                message.findings.push($root.openshell.middleware.v1.Finding.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                if (message.metadata === $util.emptyObject)
                                    message.metadata = {};
                                let end2 = reader.size() + reader.pos;
                                if (end2 > reader.len)
                                    throw $RangeError("index out of range");
                                reader.len = end2;
                                key = "";
                                value = "";
                                while (reader.pos < end2) {
                                    let tag2 = reader.tag();
                                    wireType = tag2 & 7;
                                    switch (tag2 >>>= 3) {
                                    case 1:
                                        if (wireType !== 2)
                                            break;
                                        key = reader.stringVerify();
                                        continue;
                                    case 2:
                                        if (wireType !== 2)
                                            break;
                                        value = reader.stringVerify();
                                        continue;
                                    }
                                    reader.skipType(wireType, _depth, tag2);
                                }
                                if (reader.pos !== end2)
                                    throw $RangeError("index out of range");
                                reader.len = end;
                                if (key === "__proto__")
                                    $util.makeProp(message.metadata, key);
                                message.metadata[key] = value;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponsePreflightResult;
            })();

            v1.HttpResponsePreflightSkip = (function() {

                const HttpResponsePreflightSkip = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponsePreflightSkip.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponsePreflightSkip.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponsePreflightSkip();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        reader.skipType(tag & 7, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponsePreflightSkip;
            })();

            v1.HttpResponsePreflightInspect = (function() {

                const HttpResponsePreflightInspect = function (properties) {
                    this.headerMutations = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponsePreflightInspect.prototype.bodyMode = 0;
                HttpResponsePreflightInspect.prototype.headerMutations = $util.emptyArray;

                HttpResponsePreflightInspect.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.bodyMode != null && $Object.hasOwnProperty.call(message, "bodyMode") && message.bodyMode !== 0)
                        writer.uint32(8).int32(message.bodyMode);
                    if (message.headerMutations != null && message.headerMutations.length)
                        for (let i = 0; i < message.headerMutations.length; ++i)
                            $root.openshell.middleware.v1.HeaderMutation.encode(message.headerMutations[i], writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponsePreflightInspect.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponsePreflightInspect();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.bodyMode = value;
                                else
                                    delete message.bodyMode;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headerMutations && message.headerMutations.length))
                                    message.headerMutations = [];
                                message.headerMutations.push($root.openshell.middleware.v1.HeaderMutation.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponsePreflightInspect;
            })();

            v1.HttpResponseBlockDelivery = (function() {

                const HttpResponseBlockDelivery = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseBlockDelivery.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseBlockDelivery.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseBlockDelivery();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        reader.skipType(tag & 7, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseBlockDelivery;
            })();

            v1.HttpResponseBodyUnit = (function() {

                const HttpResponseBodyUnit = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseBodyUnit.prototype.sequence = $util.Long ? $util.Long.fromBits(0,0,true) : 0;
                HttpResponseBodyUnit.prototype.data = null;
                HttpResponseBodyUnit.prototype.endOfStream = false;

                let $oneOfFields;

                $Object.defineProperty(HttpResponseBodyUnit.prototype, "payload", {
                    get: $util.oneOfGetter($oneOfFields = ["data"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpResponseBodyUnit.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.sequence != null && $Object.hasOwnProperty.call(message, "sequence") && (typeof message.sequence === "object" ? message.sequence.low || message.sequence.high : message.sequence !== 0))
                        writer.uint32(8).uint64(message.sequence);
                    if (message.data != null && $Object.hasOwnProperty.call(message, "data"))
                        writer.uint32(18).bytes(message.data);
                    if (message.endOfStream != null && $Object.hasOwnProperty.call(message, "endOfStream") && message.endOfStream !== false)
                        writer.uint32(24).bool(message.endOfStream);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseBodyUnit.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseBodyUnit();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (typeof (value = reader.uint64()) === "object" ? value.low || value.high : value !== 0)
                                    message.sequence = value;
                                else
                                    delete message.sequence;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.data = reader.bytes();
                                message.payload = "data";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.bool())
                                    message.endOfStream = value;
                                else
                                    delete message.endOfStream;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseBodyUnit;
            })();

            v1.HttpResponseBodyResult = (function() {

                const HttpResponseBodyResult = function (properties) {
                    this.findings = [];
                    this.metadata = {};
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseBodyResult.prototype.sequence = $util.Long ? $util.Long.fromBits(0,0,true) : 0;
                HttpResponseBodyResult.prototype.passThrough = null;
                HttpResponseBodyResult.prototype.transform = null;
                HttpResponseBodyResult.prototype.blockDelivery = null;
                HttpResponseBodyResult.prototype.skipRemaining = null;
                HttpResponseBodyResult.prototype.reason = "";
                HttpResponseBodyResult.prototype.reasonCode = "";
                HttpResponseBodyResult.prototype.findings = $util.emptyArray;
                HttpResponseBodyResult.prototype.metadata = $util.emptyObject;

                let $oneOfFields;

                $Object.defineProperty(HttpResponseBodyResult.prototype, "action", {
                    get: $util.oneOfGetter($oneOfFields = ["passThrough", "transform", "blockDelivery", "skipRemaining"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpResponseBodyResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.sequence != null && $Object.hasOwnProperty.call(message, "sequence") && (typeof message.sequence === "object" ? message.sequence.low || message.sequence.high : message.sequence !== 0))
                        writer.uint32(8).uint64(message.sequence);
                    if (message.passThrough != null && $Object.hasOwnProperty.call(message, "passThrough"))
                        $root.openshell.middleware.v1.HttpResponseBodyPassThrough.encode(message.passThrough, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.transform != null && $Object.hasOwnProperty.call(message, "transform"))
                        $root.openshell.middleware.v1.HttpResponseBodyTransform.encode(message.transform, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.reason != null && $Object.hasOwnProperty.call(message, "reason") && message.reason !== "")
                        writer.uint32(34).string(message.reason);
                    if (message.reasonCode != null && $Object.hasOwnProperty.call(message, "reasonCode") && message.reasonCode !== "")
                        writer.uint32(42).string(message.reasonCode);
                    if (message.findings != null && message.findings.length)
                        for (let i = 0; i < message.findings.length; ++i)
                            $root.openshell.middleware.v1.Finding.encode(message.findings[i], writer.uint32(50).fork(), _depth + 1).ldelim();
                    if (message.metadata != null && $Object.hasOwnProperty.call(message, "metadata"))
                        for (let keys = $Object.keys(message.metadata), i = 0; i < keys.length; ++i)
                            writer.uint32(58).fork().uint32(10).string(keys[i]).uint32(18).string(message.metadata[keys[i]]).ldelim();
                    if (message.blockDelivery != null && $Object.hasOwnProperty.call(message, "blockDelivery"))
                        $root.openshell.middleware.v1.HttpResponseBlockDelivery.encode(message.blockDelivery, writer.uint32(66).fork(), _depth + 1).ldelim();
                    if (message.skipRemaining != null && $Object.hasOwnProperty.call(message, "skipRemaining"))
                        $root.openshell.middleware.v1.HttpResponseBodySkipRemaining.encode(message.skipRemaining, writer.uint32(74).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseBodyResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, key, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseBodyResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (typeof (value = reader.uint64()) === "object" ? value.low || value.high : value !== 0)
                                    message.sequence = value;
                                else
                                    delete message.sequence;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.passThrough = $root.openshell.middleware.v1.HttpResponseBodyPassThrough.decode(reader, reader.size(), $undefined, _depth + 1, message.passThrough);
                                message.action = "passThrough";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.transform = $root.openshell.middleware.v1.HttpResponseBodyTransform.decode(reader, reader.size(), $undefined, _depth + 1, message.transform);
                                message.action = "transform";
                                continue;
                            }
                        case 8: {
                                if (wireType !== 2)
                                    break;
                                message.blockDelivery = $root.openshell.middleware.v1.HttpResponseBlockDelivery.decode(reader, reader.size(), $undefined, _depth + 1, message.blockDelivery);
                                message.action = "blockDelivery";
                                continue;
                            }
                        case 9: {
                                if (wireType !== 2)
                                    break;
                                message.skipRemaining = $root.openshell.middleware.v1.HttpResponseBodySkipRemaining.decode(reader, reader.size(), $undefined, _depth + 1, message.skipRemaining);
                                message.action = "skipRemaining";
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reason = value;
                                else
                                    delete message.reason;
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reasonCode = value;
                                else
                                    delete message.reasonCode;
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.findings && message.findings.length))
                                    message.findings = [];
                                message.findings.push($root.openshell.middleware.v1.Finding.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 7: {
                                if (wireType !== 2)
                                    break;
                                if (message.metadata === $util.emptyObject)
                                    message.metadata = {};
                                let end2 = reader.size() + reader.pos;
                                if (end2 > reader.len)
                                    throw $RangeError("index out of range");
                                reader.len = end2;
                                key = "";
                                value = "";
                                while (reader.pos < end2) {
                                    let tag2 = reader.tag();
                                    wireType = tag2 & 7;
                                    switch (tag2 >>>= 3) {
                                    case 1:
                                        if (wireType !== 2)
                                            break;
                                        key = reader.stringVerify();
                                        continue;
                                    case 2:
                                        if (wireType !== 2)
                                            break;
                                        value = reader.stringVerify();
                                        continue;
                                    }
                                    reader.skipType(wireType, _depth, tag2);
                                }
                                if (reader.pos !== end2)
                                    throw $RangeError("index out of range");
                                reader.len = end;
                                if (key === "__proto__")
                                    $util.makeProp(message.metadata, key);
                                message.metadata[key] = value;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseBodyResult;
            })();

            v1.HttpResponseBodyPassThrough = (function() {

                const HttpResponseBodyPassThrough = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseBodyPassThrough.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseBodyPassThrough.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseBodyPassThrough();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        reader.skipType(tag & 7, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseBodyPassThrough;
            })();

            v1.HttpResponseBodyTransform = (function() {

                const HttpResponseBodyTransform = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseBodyTransform.prototype.data = null;

                let $oneOfFields;

                $Object.defineProperty(HttpResponseBodyTransform.prototype, "replacement", {
                    get: $util.oneOfGetter($oneOfFields = ["data"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpResponseBodyTransform.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.data != null && $Object.hasOwnProperty.call(message, "data"))
                        writer.uint32(10).bytes(message.data);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseBodyTransform.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseBodyTransform();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.data = reader.bytes();
                                message.replacement = "data";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseBodyTransform;
            })();

            v1.HttpResponseBodySkipRemaining = (function() {

                const HttpResponseBodySkipRemaining = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseBodySkipRemaining.prototype.passThrough = null;
                HttpResponseBodySkipRemaining.prototype.transform = null;

                let $oneOfFields;

                $Object.defineProperty(HttpResponseBodySkipRemaining.prototype, "current", {
                    get: $util.oneOfGetter($oneOfFields = ["passThrough", "transform"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                HttpResponseBodySkipRemaining.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.passThrough != null && $Object.hasOwnProperty.call(message, "passThrough"))
                        $root.openshell.middleware.v1.HttpResponseBodyPassThrough.encode(message.passThrough, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.transform != null && $Object.hasOwnProperty.call(message, "transform"))
                        $root.openshell.middleware.v1.HttpResponseBodyTransform.encode(message.transform, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseBodySkipRemaining.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseBodySkipRemaining();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.passThrough = $root.openshell.middleware.v1.HttpResponseBodyPassThrough.decode(reader, reader.size(), $undefined, _depth + 1, message.passThrough);
                                message.current = "passThrough";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.transform = $root.openshell.middleware.v1.HttpResponseBodyTransform.decode(reader, reader.size(), $undefined, _depth + 1, message.transform);
                                message.current = "transform";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseBodySkipRemaining;
            })();

            v1.HttpResponseTrailers = (function() {

                const HttpResponseTrailers = function (properties) {
                    this.headers = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseTrailers.prototype.headers = $util.emptyArray;

                HttpResponseTrailers.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.headers != null && message.headers.length)
                        for (let i = 0; i < message.headers.length; ++i)
                            $root.openshell.middleware.v1.HttpHeader.encode(message.headers[i], writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseTrailers.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseTrailers();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.headers && message.headers.length))
                                    message.headers = [];
                                message.headers.push($root.openshell.middleware.v1.HttpHeader.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseTrailers;
            })();

            v1.HttpResponseTrailersResult = (function() {

                const HttpResponseTrailersResult = function (properties) {
                    this.trailerMutations = [];
                    this.findings = [];
                    this.metadata = {};
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                HttpResponseTrailersResult.prototype.trailerMutations = $util.emptyArray;
                HttpResponseTrailersResult.prototype.reason = "";
                HttpResponseTrailersResult.prototype.reasonCode = "";
                HttpResponseTrailersResult.prototype.findings = $util.emptyArray;
                HttpResponseTrailersResult.prototype.metadata = $util.emptyObject;

                HttpResponseTrailersResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.trailerMutations != null && message.trailerMutations.length)
                        for (let i = 0; i < message.trailerMutations.length; ++i)
                            $root.openshell.middleware.v1.HeaderMutation.encode(message.trailerMutations[i], writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.reason != null && $Object.hasOwnProperty.call(message, "reason") && message.reason !== "")
                        writer.uint32(18).string(message.reason);
                    if (message.reasonCode != null && $Object.hasOwnProperty.call(message, "reasonCode") && message.reasonCode !== "")
                        writer.uint32(26).string(message.reasonCode);
                    if (message.findings != null && message.findings.length)
                        for (let i = 0; i < message.findings.length; ++i)
                            $root.openshell.middleware.v1.Finding.encode(message.findings[i], writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.metadata != null && $Object.hasOwnProperty.call(message, "metadata"))
                        for (let keys = $Object.keys(message.metadata), i = 0; i < keys.length; ++i)
                            writer.uint32(42).fork().uint32(10).string(keys[i]).uint32(18).string(message.metadata[keys[i]]).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                HttpResponseTrailersResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, key, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.HttpResponseTrailersResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.trailerMutations && message.trailerMutations.length))
                                    message.trailerMutations = [];
                                message.trailerMutations.push($root.openshell.middleware.v1.HeaderMutation.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reason = value;
                                else
                                    delete message.reason;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reasonCode = value;
                                else
                                    delete message.reasonCode;
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.findings && message.findings.length))
                                    message.findings = [];
                                message.findings.push($root.openshell.middleware.v1.Finding.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if (message.metadata === $util.emptyObject)
                                    message.metadata = {};
                                let end2 = reader.size() + reader.pos;
                                if (end2 > reader.len)
                                    throw $RangeError("index out of range");
                                reader.len = end2;
                                key = "";
                                value = "";
                                while (reader.pos < end2) {
                                    let tag2 = reader.tag();
                                    wireType = tag2 & 7;
                                    switch (tag2 >>>= 3) {
                                    case 1:
                                        if (wireType !== 2)
                                            break;
                                        key = reader.stringVerify();
                                        continue;
                                    case 2:
                                        if (wireType !== 2)
                                            break;
                                        value = reader.stringVerify();
                                        continue;
                                    }
                                    reader.skipType(wireType, _depth, tag2);
                                }
                                if (reader.pos !== end2)
                                    throw $RangeError("index out of range");
                                reader.len = end;
                                if (key === "__proto__")
                                    $util.makeProp(message.metadata, key);
                                message.metadata[key] = value;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return HttpResponseTrailersResult;
            })();

            v1.WebSocketSessionEvent = (function() {

                const WebSocketSessionEvent = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                WebSocketSessionEvent.prototype.preflight = null;
                WebSocketSessionEvent.prototype.sessionStart = null;
                WebSocketSessionEvent.prototype.message = null;
                WebSocketSessionEvent.prototype.sessionEnd = null;

                let $oneOfFields;

                $Object.defineProperty(WebSocketSessionEvent.prototype, "event", {
                    get: $util.oneOfGetter($oneOfFields = ["preflight", "sessionStart", "message", "sessionEnd"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                WebSocketSessionEvent.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.preflight != null && $Object.hasOwnProperty.call(message, "preflight"))
                        $root.openshell.middleware.v1.WebSocketPreflight.encode(message.preflight, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.sessionStart != null && $Object.hasOwnProperty.call(message, "sessionStart"))
                        $root.openshell.middleware.v1.WebSocketSessionStart.encode(message.sessionStart, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.message != null && $Object.hasOwnProperty.call(message, "message"))
                        $root.openshell.middleware.v1.WebSocketMessage.encode(message.message, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.sessionEnd != null && $Object.hasOwnProperty.call(message, "sessionEnd"))
                        $root.openshell.middleware.v1.MiddlewareSessionEnd.encode(message.sessionEnd, writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                WebSocketSessionEvent.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.WebSocketSessionEvent();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.preflight = $root.openshell.middleware.v1.WebSocketPreflight.decode(reader, reader.size(), $undefined, _depth + 1, message.preflight);
                                message.event = "preflight";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.sessionStart = $root.openshell.middleware.v1.WebSocketSessionStart.decode(reader, reader.size(), $undefined, _depth + 1, message.sessionStart);
                                message.event = "sessionStart";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.message = $root.openshell.middleware.v1.WebSocketMessage.decode(reader, reader.size(), $undefined, _depth + 1, message.message);
                                message.event = "message";
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                message.sessionEnd = $root.openshell.middleware.v1.MiddlewareSessionEnd.decode(reader, reader.size(), $undefined, _depth + 1, message.sessionEnd);
                                message.event = "sessionEnd";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return WebSocketSessionEvent;
            })();

            v1.WebSocketSessionEventResult = (function() {

                const WebSocketSessionEventResult = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                WebSocketSessionEventResult.prototype.preflightDecision = null;
                WebSocketSessionEventResult.prototype.messageResult = null;

                let $oneOfFields;

                $Object.defineProperty(WebSocketSessionEventResult.prototype, "result", {
                    get: $util.oneOfGetter($oneOfFields = ["preflightDecision", "messageResult"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                WebSocketSessionEventResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.preflightDecision != null && $Object.hasOwnProperty.call(message, "preflightDecision"))
                        $root.openshell.middleware.v1.WebSocketPreflightDecision.encode(message.preflightDecision, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.messageResult != null && $Object.hasOwnProperty.call(message, "messageResult"))
                        $root.openshell.middleware.v1.WebSocketMessageResult.encode(message.messageResult, writer.uint32(18).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                WebSocketSessionEventResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.WebSocketSessionEventResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.preflightDecision = $root.openshell.middleware.v1.WebSocketPreflightDecision.decode(reader, reader.size(), $undefined, _depth + 1, message.preflightDecision);
                                message.result = "preflightDecision";
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.messageResult = $root.openshell.middleware.v1.WebSocketMessageResult.decode(reader, reader.size(), $undefined, _depth + 1, message.messageResult);
                                message.result = "messageResult";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return WebSocketSessionEventResult;
            })();

            v1.WebSocketPreflight = (function() {

                const WebSocketPreflight = function (properties) {
                    this.requestedSubprotocols = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                WebSocketPreflight.prototype.sessionId = "";
                WebSocketPreflight.prototype.phase = 0;
                WebSocketPreflight.prototype.context = null;
                WebSocketPreflight.prototype.target = null;
                WebSocketPreflight.prototype.requestedSubprotocols = $util.emptyArray;
                WebSocketPreflight.prototype.middlewareName = "";
                WebSocketPreflight.prototype.config = null;

                WebSocketPreflight.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.sessionId != null && $Object.hasOwnProperty.call(message, "sessionId") && message.sessionId !== "")
                        writer.uint32(10).string(message.sessionId);
                    if (message.phase != null && $Object.hasOwnProperty.call(message, "phase") && message.phase !== 0)
                        writer.uint32(16).int32(message.phase);
                    if (message.context != null && $Object.hasOwnProperty.call(message, "context"))
                        $root.openshell.middleware.v1.RequestContext.encode(message.context, writer.uint32(26).fork(), _depth + 1).ldelim();
                    if (message.target != null && $Object.hasOwnProperty.call(message, "target"))
                        $root.openshell.middleware.v1.HttpRequestTarget.encode(message.target, writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.requestedSubprotocols != null && message.requestedSubprotocols.length)
                        for (let i = 0; i < message.requestedSubprotocols.length; ++i)
                            writer.uint32(42).string(message.requestedSubprotocols[i]);
                    if (message.middlewareName != null && $Object.hasOwnProperty.call(message, "middlewareName") && message.middlewareName !== "")
                        writer.uint32(50).string(message.middlewareName);
                    if (message.config != null && $Object.hasOwnProperty.call(message, "config"))
                        $root.google.protobuf.Struct.encode(message.config, writer.uint32(58).fork(), _depth + 1).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                WebSocketPreflight.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.WebSocketPreflight();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.sessionId = value;
                                else
                                    delete message.sessionId;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.phase = value;
                                else
                                    delete message.phase;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.context = $root.openshell.middleware.v1.RequestContext.decode(reader, reader.size(), $undefined, _depth + 1, message.context);
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                message.target = $root.openshell.middleware.v1.HttpRequestTarget.decode(reader, reader.size(), $undefined, _depth + 1, message.target);
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.requestedSubprotocols && message.requestedSubprotocols.length))
                                    message.requestedSubprotocols = [];
                                message.requestedSubprotocols.push(reader.stringVerify());
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.middlewareName = value;
                                else
                                    delete message.middlewareName;
                                continue;
                            }
                        case 7: {
                                if (wireType !== 2)
                                    break;
                                message.config = $root.google.protobuf.Struct.decode(reader, reader.size(), $undefined, _depth + 1, message.config);
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return WebSocketPreflight;
            })();

            v1.WebSocketPreflightDecision = (function() {

                const WebSocketPreflightDecision = function (properties) {
                    this.findings = [];
                    this.metadata = {};
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                WebSocketPreflightDecision.prototype.action = 0;
                WebSocketPreflightDecision.prototype.reason = "";
                WebSocketPreflightDecision.prototype.reasonCode = "";
                WebSocketPreflightDecision.prototype.findings = $util.emptyArray;
                WebSocketPreflightDecision.prototype.metadata = $util.emptyObject;

                WebSocketPreflightDecision.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.action != null && $Object.hasOwnProperty.call(message, "action") && message.action !== 0)
                        writer.uint32(8).int32(message.action);
                    if (message.reason != null && $Object.hasOwnProperty.call(message, "reason") && message.reason !== "")
                        writer.uint32(18).string(message.reason);
                    if (message.reasonCode != null && $Object.hasOwnProperty.call(message, "reasonCode") && message.reasonCode !== "")
                        writer.uint32(26).string(message.reasonCode);
                    if (message.findings != null && message.findings.length)
                        for (let i = 0; i < message.findings.length; ++i)
                            $root.openshell.middleware.v1.Finding.encode(message.findings[i], writer.uint32(34).fork(), _depth + 1).ldelim();
                    if (message.metadata != null && $Object.hasOwnProperty.call(message, "metadata"))
                        for (let keys = $Object.keys(message.metadata), i = 0; i < keys.length; ++i)
                            writer.uint32(42).fork().uint32(10).string(keys[i]).uint32(18).string(message.metadata[keys[i]]).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                WebSocketPreflightDecision.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, key, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.WebSocketPreflightDecision();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.action = value;
                                else
                                    delete message.action;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reason = value;
                                else
                                    delete message.reason;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reasonCode = value;
                                else
                                    delete message.reasonCode;
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.findings && message.findings.length))
                                    message.findings = [];
                                message.findings.push($root.openshell.middleware.v1.Finding.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if (message.metadata === $util.emptyObject)
                                    message.metadata = {};
                                let end2 = reader.size() + reader.pos;
                                if (end2 > reader.len)
                                    throw $RangeError("index out of range");
                                reader.len = end2;
                                key = "";
                                value = "";
                                while (reader.pos < end2) {
                                    let tag2 = reader.tag();
                                    wireType = tag2 & 7;
                                    switch (tag2 >>>= 3) {
                                    case 1:
                                        if (wireType !== 2)
                                            break;
                                        key = reader.stringVerify();
                                        continue;
                                    case 2:
                                        if (wireType !== 2)
                                            break;
                                        value = reader.stringVerify();
                                        continue;
                                    }
                                    reader.skipType(wireType, _depth, tag2);
                                }
                                if (reader.pos !== end2)
                                    throw $RangeError("index out of range");
                                reader.len = end;
                                if (key === "__proto__")
                                    $util.makeProp(message.metadata, key);
                                message.metadata[key] = value;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return WebSocketPreflightDecision;
            })();

            v1.WebSocketPreflightAction = (function() {
                const valuesById = $Object.create(null), values = $Object.create(valuesById);
                values[valuesById[0] = "WEB_SOCKET_PREFLIGHT_ACTION_UNSPECIFIED"] = 0;
                values[valuesById[1] = "WEB_SOCKET_PREFLIGHT_ACTION_INSPECT"] = 1;
                values[valuesById[2] = "WEB_SOCKET_PREFLIGHT_ACTION_SKIP"] = 2;
                values[valuesById[3] = "WEB_SOCKET_PREFLIGHT_ACTION_DENY"] = 3;
                return values;
            })();

            v1.WebSocketSessionStart = (function() {

                const WebSocketSessionStart = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                WebSocketSessionStart.prototype.selectedSubprotocol = "";

                WebSocketSessionStart.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.selectedSubprotocol != null && $Object.hasOwnProperty.call(message, "selectedSubprotocol") && message.selectedSubprotocol !== "")
                        writer.uint32(10).string(message.selectedSubprotocol);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                WebSocketSessionStart.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.WebSocketSessionStart();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.selectedSubprotocol = value;
                                else
                                    delete message.selectedSubprotocol;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return WebSocketSessionStart;
            })();

            v1.WebSocketMessage = (function() {

                const WebSocketMessage = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                WebSocketMessage.prototype.sequence = $util.Long ? $util.Long.fromBits(0,0,true) : 0;
                WebSocketMessage.prototype.text = null;
                WebSocketMessage.prototype.binary = null;

                let $oneOfFields;

                $Object.defineProperty(WebSocketMessage.prototype, "payload", {
                    get: $util.oneOfGetter($oneOfFields = ["text", "binary"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                WebSocketMessage.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.sequence != null && $Object.hasOwnProperty.call(message, "sequence") && (typeof message.sequence === "object" ? message.sequence.low || message.sequence.high : message.sequence !== 0))
                        writer.uint32(8).uint64(message.sequence);
                    if (message.text != null && $Object.hasOwnProperty.call(message, "text"))
                        writer.uint32(18).string(message.text);
                    if (message.binary != null && $Object.hasOwnProperty.call(message, "binary"))
                        writer.uint32(26).bytes(message.binary);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                WebSocketMessage.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.WebSocketMessage();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (typeof (value = reader.uint64()) === "object" ? value.low || value.high : value !== 0)
                                    message.sequence = value;
                                else
                                    delete message.sequence;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                message.text = reader.stringVerify();
                                message.payload = "text";
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.binary = reader.bytes();
                                message.payload = "binary";
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return WebSocketMessage;
            })();

            v1.WebSocketMessageResult = (function() {

                const WebSocketMessageResult = function (properties) {
                    this.findings = [];
                    this.metadata = {};
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                WebSocketMessageResult.prototype.sequence = $util.Long ? $util.Long.fromBits(0,0,true) : 0;
                WebSocketMessageResult.prototype.decision = 0;
                WebSocketMessageResult.prototype.text = null;
                WebSocketMessageResult.prototype.binary = null;
                WebSocketMessageResult.prototype.reason = "";
                WebSocketMessageResult.prototype.reasonCode = "";
                WebSocketMessageResult.prototype.findings = $util.emptyArray;
                WebSocketMessageResult.prototype.metadata = $util.emptyObject;

                let $oneOfFields;

                $Object.defineProperty(WebSocketMessageResult.prototype, "replacement", {
                    get: $util.oneOfGetter($oneOfFields = ["text", "binary"]),
                    set: $util.oneOfSetter($oneOfFields)
                });

                WebSocketMessageResult.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.sequence != null && $Object.hasOwnProperty.call(message, "sequence") && (typeof message.sequence === "object" ? message.sequence.low || message.sequence.high : message.sequence !== 0))
                        writer.uint32(8).uint64(message.sequence);
                    if (message.decision != null && $Object.hasOwnProperty.call(message, "decision") && message.decision !== 0)
                        writer.uint32(16).int32(message.decision);
                    if (message.text != null && $Object.hasOwnProperty.call(message, "text"))
                        writer.uint32(26).string(message.text);
                    if (message.binary != null && $Object.hasOwnProperty.call(message, "binary"))
                        writer.uint32(34).bytes(message.binary);
                    if (message.reason != null && $Object.hasOwnProperty.call(message, "reason") && message.reason !== "")
                        writer.uint32(42).string(message.reason);
                    if (message.reasonCode != null && $Object.hasOwnProperty.call(message, "reasonCode") && message.reasonCode !== "")
                        writer.uint32(50).string(message.reasonCode);
                    if (message.findings != null && message.findings.length)
                        for (let i = 0; i < message.findings.length; ++i)
                            $root.openshell.middleware.v1.Finding.encode(message.findings[i], writer.uint32(58).fork(), _depth + 1).ldelim();
                    if (message.metadata != null && $Object.hasOwnProperty.call(message, "metadata"))
                        for (let keys = $Object.keys(message.metadata), i = 0; i < keys.length; ++i)
                            writer.uint32(66).fork().uint32(10).string(keys[i]).uint32(18).string(message.metadata[keys[i]]).ldelim();
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                WebSocketMessageResult.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, key, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.middleware.v1.WebSocketMessageResult();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (typeof (value = reader.uint64()) === "object" ? value.low || value.high : value !== 0)
                                    message.sequence = value;
                                else
                                    delete message.sequence;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.int32())
                                    message.decision = value;
                                else
                                    delete message.decision;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                message.text = reader.stringVerify();
                                message.replacement = "text";
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                message.binary = reader.bytes();
                                message.replacement = "binary";
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reason = value;
                                else
                                    delete message.reason;
                                continue;
                            }
                        case 6: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.reasonCode = value;
                                else
                                    delete message.reasonCode;
                                continue;
                            }
                        case 7: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.findings && message.findings.length))
                                    message.findings = [];
                                message.findings.push($root.openshell.middleware.v1.Finding.decode(reader, reader.size(), $undefined, _depth + 1));
                                continue;
                            }
                        case 8: {
                                if (wireType !== 2)
                                    break;
                                if (message.metadata === $util.emptyObject)
                                    message.metadata = {};
                                let end2 = reader.size() + reader.pos;
                                if (end2 > reader.len)
                                    throw $RangeError("index out of range");
                                reader.len = end2;
                                key = "";
                                value = "";
                                while (reader.pos < end2) {
                                    let tag2 = reader.tag();
                                    wireType = tag2 & 7;
                                    switch (tag2 >>>= 3) {
                                    case 1:
                                        if (wireType !== 2)
                                            break;
                                        key = reader.stringVerify();
                                        continue;
                                    case 2:
                                        if (wireType !== 2)
                                            break;
                                        value = reader.stringVerify();
                                        continue;
                                    }
                                    reader.skipType(wireType, _depth, tag2);
                                }
                                if (reader.pos !== end2)
                                    throw $RangeError("index out of range");
                                reader.len = end;
                                if (key === "__proto__")
                                    $util.makeProp(message.metadata, key);
                                message.metadata[key] = value;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return WebSocketMessageResult;
            })();

            return v1;
        })();

        return middleware;
    })();

    openshell.extension = (function() {

        const extension = {};

        extension.v1 = (function() {

            const v1 = {};

            v1.ProtocolVersion = (function() {

                const ProtocolVersion = function (properties) {
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                ProtocolVersion.prototype.major = 0;
                ProtocolVersion.prototype.minor = 0;

                ProtocolVersion.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.major != null && $Object.hasOwnProperty.call(message, "major") && message.major !== 0)
                        writer.uint32(8).uint32(message.major);
                    if (message.minor != null && $Object.hasOwnProperty.call(message, "minor") && message.minor !== 0)
                        writer.uint32(16).uint32(message.minor);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                ProtocolVersion.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.extension.v1.ProtocolVersion();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.uint32())
                                    message.major = value;
                                else
                                    delete message.major;
                                continue;
                            }
                        case 2: {
                                if (wireType !== 0)
                                    break;
                                if (value = reader.uint32())
                                    message.minor = value;
                                else
                                    delete message.minor;
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return ProtocolVersion;
            })();

            v1.PeerMetadata = (function() {

                const PeerMetadata = function (properties) {
                    this.supportedCapabilities = [];
                    this.requiredCapabilities = [];
                    if (properties)
                        for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                            if (properties[keys[i]] != null && keys[i] !== "__proto__")
                                this[keys[i]] = properties[keys[i]];
                };

                PeerMetadata.prototype.protocolVersion = null;
                PeerMetadata.prototype.implementationName = "";
                PeerMetadata.prototype.implementationVersion = "";
                PeerMetadata.prototype.supportedCapabilities = $util.emptyArray;
                PeerMetadata.prototype.requiredCapabilities = $util.emptyArray;

                PeerMetadata.encode = function (message, writer, _depth) {
                    if (!writer)
                        writer = $Writer.create();
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $util.recursionLimit)
                        throw $Error("max depth exceeded");
                    if (message.protocolVersion != null && $Object.hasOwnProperty.call(message, "protocolVersion"))
                        $root.openshell.extension.v1.ProtocolVersion.encode(message.protocolVersion, writer.uint32(10).fork(), _depth + 1).ldelim();
                    if (message.implementationName != null && $Object.hasOwnProperty.call(message, "implementationName") && message.implementationName !== "")
                        writer.uint32(18).string(message.implementationName);
                    if (message.implementationVersion != null && $Object.hasOwnProperty.call(message, "implementationVersion") && message.implementationVersion !== "")
                        writer.uint32(26).string(message.implementationVersion);
                    if (message.supportedCapabilities != null && message.supportedCapabilities.length)
                        for (let i = 0; i < message.supportedCapabilities.length; ++i)
                            writer.uint32(34).string(message.supportedCapabilities[i]);
                    if (message.requiredCapabilities != null && message.requiredCapabilities.length)
                        for (let i = 0; i < message.requiredCapabilities.length; ++i)
                            writer.uint32(42).string(message.requiredCapabilities[i]);
                    if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                        for (let i = 0; i < message.$unknowns.length; ++i)
                            writer.raw(message.$unknowns[i]);
                    return writer;
                };

                PeerMetadata.decode = function (reader, length, _end, _depth, _target) {
                    if (!(reader instanceof $Reader))
                        reader = $Reader.create(reader);
                    if (_depth === $undefined)
                        _depth = 0;
                    if (_depth > $Reader.recursionLimit)
                        throw $Error("max depth exceeded");
                    let end, message, value;
                    if (length === $undefined)
                        end = reader.len;
                    else {
                        end = reader.pos + length;
                        if (end > reader.len)
                            throw $RangeError("index out of range");
                        length = reader.len;
                        reader.len = end;
                    }
                    message = _target || new $root.openshell.extension.v1.PeerMetadata();
                    while (reader.pos < end) {
                        let start = reader.pos;
                        let tag = reader.tag();
                        if (tag === _end) {
                            _end = $undefined;
                            break;
                        }
                        let wireType = tag & 7;
                        switch (tag >>>= 3) {
                        case 1: {
                                if (wireType !== 2)
                                    break;
                                message.protocolVersion = $root.openshell.extension.v1.ProtocolVersion.decode(reader, reader.size(), $undefined, _depth + 1, message.protocolVersion);
                                continue;
                            }
                        case 2: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.implementationName = value;
                                else
                                    delete message.implementationName;
                                continue;
                            }
                        case 3: {
                                if (wireType !== 2)
                                    break;
                                if ((value = reader.stringVerify()).length)
                                    message.implementationVersion = value;
                                else
                                    delete message.implementationVersion;
                                continue;
                            }
                        case 4: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.supportedCapabilities && message.supportedCapabilities.length))
                                    message.supportedCapabilities = [];
                                message.supportedCapabilities.push(reader.stringVerify());
                                continue;
                            }
                        case 5: {
                                if (wireType !== 2)
                                    break;
                                if (!(message.requiredCapabilities && message.requiredCapabilities.length))
                                    message.requiredCapabilities = [];
                                message.requiredCapabilities.push(reader.stringVerify());
                                continue;
                            }
                        }
                        reader.skipType(wireType, _depth, tag);
                        if (!reader.discardUnknown) {
                            $util.makeProp(message, "$unknowns", false);
                            (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                        }
                    }
                    if (length !== $undefined) {
                        if (reader.pos !== end)
                            throw $RangeError("index out of range");
                        reader.len = length;
                    }
                    if (_end !== $undefined)
                        throw $Error("missing end group");
                    return message;
                };

                return PeerMetadata;
            })();

            return v1;
        })();

        return extension;
    })();

    return openshell;
})();

export const google = $root.google = (() => {

    const google = {};

    google.protobuf = (function() {

        const protobuf = {};

        protobuf.Duration = (function() {

            const Duration = function (properties) {
                if (properties)
                    for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            };

            Duration.prototype.seconds = $util.Long ? $util.Long.fromBits(0,0,false) : 0;
            Duration.prototype.nanos = 0;

            Duration.encode = function (message, writer, _depth) {
                if (!writer)
                    writer = $Writer.create();
                if (_depth === $undefined)
                    _depth = 0;
                if (_depth > $util.recursionLimit)
                    throw $Error("max depth exceeded");
                if (message.seconds != null && $Object.hasOwnProperty.call(message, "seconds") && (typeof message.seconds === "object" ? message.seconds.low || message.seconds.high : message.seconds !== 0))
                    writer.uint32(8).int64(message.seconds);
                if (message.nanos != null && $Object.hasOwnProperty.call(message, "nanos") && message.nanos !== 0)
                    writer.uint32(16).int32(message.nanos);
                if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                    for (let i = 0; i < message.$unknowns.length; ++i)
                        writer.raw(message.$unknowns[i]);
                return writer;
            };

            Duration.decode = function (reader, length, _end, _depth, _target) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (_depth === $undefined)
                    _depth = 0;
                if (_depth > $Reader.recursionLimit)
                    throw $Error("max depth exceeded");
                let end, message, value;
                if (length === $undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw $RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = _target || new $root.google.protobuf.Duration();
                while (reader.pos < end) {
                    let start = reader.pos;
                    let tag = reader.tag();
                    if (tag === _end) {
                        _end = $undefined;
                        break;
                    }
                    let wireType = tag & 7;
                    switch (tag >>>= 3) {
                    case 1: {
                            if (wireType !== 0)
                                break;
                            if (typeof (value = reader.int64()) === "object" ? value.low || value.high : value !== 0)
                                message.seconds = value;
                            else
                                delete message.seconds;
                            continue;
                        }
                    case 2: {
                            if (wireType !== 0)
                                break;
                            if (value = reader.int32())
                                message.nanos = value;
                            else
                                delete message.nanos;
                            continue;
                        }
                    }
                    reader.skipType(wireType, _depth, tag);
                    if (!reader.discardUnknown) {
                        $util.makeProp(message, "$unknowns", false);
                        (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                    }
                }
                if (length !== $undefined) {
                    if (reader.pos !== end)
                        throw $RangeError("index out of range");
                    reader.len = length;
                }
                if (_end !== $undefined)
                    throw $Error("missing end group");
                return message;
            };

            return Duration;
        })();

        protobuf.Struct = (function() {

            const Struct = function (properties) {
                this.fields = {};
                if (properties)
                    for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            };

            Struct.prototype.fields = $util.emptyObject;

            Struct.encode = function (message, writer, _depth) {
                if (!writer)
                    writer = $Writer.create();
                if (_depth === $undefined)
                    _depth = 0;
                if (_depth > $util.recursionLimit)
                    throw $Error("max depth exceeded");
                if (message.fields != null && $Object.hasOwnProperty.call(message, "fields"))
                    for (let keys = $Object.keys(message.fields), i = 0; i < keys.length; ++i) {
                        writer.uint32(10).fork().uint32(10).string(keys[i]);
                        $root.google.protobuf.Value.encode(message.fields[keys[i]], writer.uint32(18).fork(), _depth + 1).ldelim().ldelim();
                    }
                if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                    for (let i = 0; i < message.$unknowns.length; ++i)
                        writer.raw(message.$unknowns[i]);
                return writer;
            };

            Struct.decode = function (reader, length, _end, _depth, _target) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (_depth === $undefined)
                    _depth = 0;
                if (_depth > $Reader.recursionLimit)
                    throw $Error("max depth exceeded");
                let end, message, key, value;
                if (length === $undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw $RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = _target || new $root.google.protobuf.Struct();
                while (reader.pos < end) {
                    let start = reader.pos;
                    let tag = reader.tag();
                    if (tag === _end) {
                        _end = $undefined;
                        break;
                    }
                    let wireType = tag & 7;
                    switch (tag >>>= 3) {
                    case 1: {
                            if (wireType !== 2)
                                break;
                            if (message.fields === $util.emptyObject)
                                message.fields = {};
                            let end2 = reader.size() + reader.pos;
                            if (end2 > reader.len)
                                throw $RangeError("index out of range");
                            reader.len = end2;
                            key = "";
                            value = null;
                            while (reader.pos < end2) {
                                let tag2 = reader.tag();
                                wireType = tag2 & 7;
                                switch (tag2 >>>= 3) {
                                case 1:
                                    if (wireType !== 2)
                                        break;
                                    key = reader.stringVerify();
                                    continue;
                                case 2:
                                    if (wireType !== 2)
                                        break;
                                    value = $root.google.protobuf.Value.decode(reader, reader.size(), $undefined, _depth + 1, value);
                                    continue;
                                }
                                reader.skipType(wireType, _depth, tag2);
                            }
                            if (reader.pos !== end2)
                                throw $RangeError("index out of range");
                            reader.len = end;
                            if (key === "__proto__")
                                $util.makeProp(message.fields, key);
                            message.fields[key] = value || new $root.google.protobuf.Value();
                            continue;
                        }
                    }
                    reader.skipType(wireType, _depth, tag);
                    if (!reader.discardUnknown) {
                        $util.makeProp(message, "$unknowns", false);
                        (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                    }
                }
                if (length !== $undefined) {
                    if (reader.pos !== end)
                        throw $RangeError("index out of range");
                    reader.len = length;
                }
                if (_end !== $undefined)
                    throw $Error("missing end group");
                return message;
            };

            return Struct;
        })();

        protobuf.Value = (function() {

            const Value = function (properties) {
                if (properties)
                    for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            };

            Value.prototype.nullValue = null;
            Value.prototype.numberValue = null;
            Value.prototype.stringValue = null;
            Value.prototype.boolValue = null;
            Value.prototype.structValue = null;
            Value.prototype.listValue = null;

            let $oneOfFields;

            $Object.defineProperty(Value.prototype, "kind", {
                get: $util.oneOfGetter($oneOfFields = ["nullValue", "numberValue", "stringValue", "boolValue", "structValue", "listValue"]),
                set: $util.oneOfSetter($oneOfFields)
            });

            Value.encode = function (message, writer, _depth) {
                if (!writer)
                    writer = $Writer.create();
                if (_depth === $undefined)
                    _depth = 0;
                if (_depth > $util.recursionLimit)
                    throw $Error("max depth exceeded");
                if (message.nullValue != null && $Object.hasOwnProperty.call(message, "nullValue"))
                    writer.uint32(8).int32(message.nullValue);
                if (message.numberValue != null && $Object.hasOwnProperty.call(message, "numberValue"))
                    writer.uint32(17).double(message.numberValue);
                if (message.stringValue != null && $Object.hasOwnProperty.call(message, "stringValue"))
                    writer.uint32(26).string(message.stringValue);
                if (message.boolValue != null && $Object.hasOwnProperty.call(message, "boolValue"))
                    writer.uint32(32).bool(message.boolValue);
                if (message.structValue != null && $Object.hasOwnProperty.call(message, "structValue"))
                    $root.google.protobuf.Struct.encode(message.structValue, writer.uint32(42).fork(), _depth + 1).ldelim();
                if (message.listValue != null && $Object.hasOwnProperty.call(message, "listValue"))
                    $root.google.protobuf.ListValue.encode(message.listValue, writer.uint32(50).fork(), _depth + 1).ldelim();
                if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                    for (let i = 0; i < message.$unknowns.length; ++i)
                        writer.raw(message.$unknowns[i]);
                return writer;
            };

            Value.decode = function (reader, length, _end, _depth, _target) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (_depth === $undefined)
                    _depth = 0;
                if (_depth > $Reader.recursionLimit)
                    throw $Error("max depth exceeded");
                let end, message, value;
                if (length === $undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw $RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = _target || new $root.google.protobuf.Value();
                while (reader.pos < end) {
                    let start = reader.pos;
                    let tag = reader.tag();
                    if (tag === _end) {
                        _end = $undefined;
                        break;
                    }
                    let wireType = tag & 7;
                    switch (tag >>>= 3) {
                    case 1: {
                            if (wireType !== 0)
                                break;
                            message.nullValue = reader.int32();
                            message.kind = "nullValue";
                            continue;
                        }
                    case 2: {
                            if (wireType !== 1)
                                break;
                            message.numberValue = reader.double();
                            message.kind = "numberValue";
                            continue;
                        }
                    case 3: {
                            if (wireType !== 2)
                                break;
                            message.stringValue = reader.stringVerify();
                            message.kind = "stringValue";
                            continue;
                        }
                    case 4: {
                            if (wireType !== 0)
                                break;
                            message.boolValue = reader.bool();
                            message.kind = "boolValue";
                            continue;
                        }
                    case 5: {
                            if (wireType !== 2)
                                break;
                            message.structValue = $root.google.protobuf.Struct.decode(reader, reader.size(), $undefined, _depth + 1, message.structValue);
                            message.kind = "structValue";
                            continue;
                        }
                    case 6: {
                            if (wireType !== 2)
                                break;
                            message.listValue = $root.google.protobuf.ListValue.decode(reader, reader.size(), $undefined, _depth + 1, message.listValue);
                            message.kind = "listValue";
                            continue;
                        }
                    }
                    reader.skipType(wireType, _depth, tag);
                    if (!reader.discardUnknown) {
                        $util.makeProp(message, "$unknowns", false);
                        (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                    }
                }
                if (length !== $undefined) {
                    if (reader.pos !== end)
                        throw $RangeError("index out of range");
                    reader.len = length;
                }
                if (_end !== $undefined)
                    throw $Error("missing end group");
                return message;
            };

            return Value;
        })();

        protobuf.NullValue = (function() {
            const valuesById = $Object.create(null), values = $Object.create(valuesById);
            values[valuesById[0] = "NULL_VALUE"] = 0;
            return values;
        })();

        protobuf.ListValue = (function() {

            const ListValue = function (properties) {
                this.values = [];
                if (properties)
                    for (let keys = $Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            };

            ListValue.prototype.values = $util.emptyArray;

            ListValue.encode = function (message, writer, _depth) {
                if (!writer)
                    writer = $Writer.create();
                if (_depth === $undefined)
                    _depth = 0;
                if (_depth > $util.recursionLimit)
                    throw $Error("max depth exceeded");
                if (message.values != null && message.values.length)
                    for (let i = 0; i < message.values.length; ++i)
                        $root.google.protobuf.Value.encode(message.values[i], writer.uint32(10).fork(), _depth + 1).ldelim();
                if (message.$unknowns != null && $Object.hasOwnProperty.call(message, "$unknowns"))
                    for (let i = 0; i < message.$unknowns.length; ++i)
                        writer.raw(message.$unknowns[i]);
                return writer;
            };

            ListValue.decode = function (reader, length, _end, _depth, _target) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (_depth === $undefined)
                    _depth = 0;
                if (_depth > $Reader.recursionLimit)
                    throw $Error("max depth exceeded");
                let end, message;
                if (length === $undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw $RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = _target || new $root.google.protobuf.ListValue();
                while (reader.pos < end) {
                    let start = reader.pos;
                    let tag = reader.tag();
                    if (tag === _end) {
                        _end = $undefined;
                        break;
                    }
                    let wireType = tag & 7;
                    switch (tag >>>= 3) {
                    case 1: {
                            if (wireType !== 2)
                                break;
                            if (!(message.values && message.values.length))
                                message.values = [];
                            message.values.push($root.google.protobuf.Value.decode(reader, reader.size(), $undefined, _depth + 1));
                            continue;
                        }
                    }
                    reader.skipType(wireType, _depth, tag);
                    if (!reader.discardUnknown) {
                        $util.makeProp(message, "$unknowns", false);
                        (message.$unknowns || (message.$unknowns = [])).push(reader.raw(start, reader.pos));
                    }
                }
                if (length !== $undefined) {
                    if (reader.pos !== end)
                        throw $RangeError("index out of range");
                    reader.len = length;
                }
                if (_end !== $undefined)
                    throw $Error("missing end group");
                return message;
            };

            return ListValue;
        })();

        return protobuf;
    })();

    return google;
})();

export {
  $root as default
};

